"""The user's preferences, which belong to no project."""

import json
from typing import Any

from PySide6.QtCore import QSettings


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "kinegraph", "kinegraph")


def get(name: str, default: Any) -> Any:
    text = _store().value(name)
    return default if text is None else json.loads(str(text))


def put(name: str, value: object) -> None:
    """Keep any JSON value."""
    _store().setValue(name, json.dumps(value))
