"""How well predictions, or other raters, agree with the user."""
