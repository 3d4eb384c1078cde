"""What the panels share. These objects announce changes, and the panels listen."""
