"""The failures that users are told about."""


class KinegraphError(Exception):
    """A failure whose message names the cause, and is fit to show as it stands."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
