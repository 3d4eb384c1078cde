"""Formats that hold people and their graphs, and what they share."""
