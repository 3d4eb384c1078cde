"""What the models see: motion windows, appearance, and the geometry of people and pairs."""
