"""The grid of still photos."""
