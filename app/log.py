"""The log, where failures that no one foresaw are kept with their tracebacks."""

import contextlib
import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs


def path() -> Path:
    return platformdirs.user_log_path("kinegraph") / "kinegraph.log"


def unexpected(error: BaseException) -> str:
    """Log a failure, and give the sentence to show for it."""
    with contextlib.suppress(OSError):  # the disk may be the cause
        path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with contextlib.closing(
            RotatingFileHandler(path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
        ) as file:
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            details = (type(error), error, error.__traceback__)
            file.handle(logging.makeLogRecord({"msg": "Unexpected failure", "exc_info": details}))
    cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    return f"Something went wrong ({cause}). Your labels are safe. Details are in {path()}."
