"""Scenes as they are shown: one frame's people and graph, groups over time, the ground plan, and photos."""
