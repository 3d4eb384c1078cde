"""The icon, the theme and the starter schemes."""
