"""The Inspector tab: why the group model says what it says."""
