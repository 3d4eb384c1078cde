"""The failures that users are told about."""

import sys


class KinegraphError(Exception):
    """A failure whose message names the cause, and is fit to show as it stands."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def how_to_install(extra: str) -> str:
    """The command that adds an extra. It names this Python, where Kinegraph is, so pip fetches only the extra."""
    return f'"{sys.executable}" -m pip install "kinegraph[{extra}]"'
