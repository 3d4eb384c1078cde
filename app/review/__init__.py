"""The review loop: the queue of what to look at, and accepting predictions."""
