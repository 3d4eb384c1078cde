"""The multi-task CRF."""
