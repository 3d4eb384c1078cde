"""The scene: pictures, the people in them, and their graph."""
