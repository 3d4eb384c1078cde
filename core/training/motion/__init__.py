"""Joins a project to the motion model."""
