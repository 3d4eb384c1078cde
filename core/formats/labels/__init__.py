"""Formats that hold segments or a scheme, and what they share."""
