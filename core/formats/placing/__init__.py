"""From a file's contents, by name, to changes in a project."""
