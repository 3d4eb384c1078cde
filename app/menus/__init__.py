"""The commands that have no panel of their own."""
