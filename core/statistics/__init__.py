"""What the labels say: time budgets, bouts, transitions, overlaps and time together."""
