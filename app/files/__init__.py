"""The File menu: projects, import, export and upkeep."""
