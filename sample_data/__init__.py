"""Synthetic samples and the code that generates them."""
