"""What each gesture does to a project, as an `Edit` that the caller applies."""
