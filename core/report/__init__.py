"""Results as tables and charts, which the window and the HTML report both show."""
