"""The Train button, its score, and getting the models ready."""
