"""Labelling: the palette and its keys, the scheme editor and the table of segments."""
