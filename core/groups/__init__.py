"""The group activity model."""
