"""The timeline: channels and lanes over one clock."""
