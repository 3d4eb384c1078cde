"""Formats that hold channels, and what they share."""
