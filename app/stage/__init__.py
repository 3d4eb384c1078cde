"""The stage: the views of one moment of the open recording."""
