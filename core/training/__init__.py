"""Training and prediction runs: from a project to the models' arrays and back."""
