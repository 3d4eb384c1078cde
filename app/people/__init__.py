"""The People menu: finding, following and mending tracks."""
