"""What the user should look at next: where the model is in doubt, and where it disputes their labels."""
