"""The words of Kinegraph as types, reversible edits, and the store."""
