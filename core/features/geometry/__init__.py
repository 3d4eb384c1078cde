"""Features of people and of pairs, from their boxes alone."""
