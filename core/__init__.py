"""Everything that Kinegraph does, without a window."""
