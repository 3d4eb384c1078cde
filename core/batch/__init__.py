"""Work on many recordings at once, on every core or on a cluster."""
