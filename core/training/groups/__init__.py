"""Joins a project to the group model."""
