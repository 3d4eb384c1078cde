"""Numbers, times and text as people type them into cells."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import numpy as np

from kinegraph.core.arrays import Array

BLANKS = (
    "",
    "NA",
    "N/A",
    "n/a",
    "na",
    "NaN",
    "nan",
    "NAN",
    "-nan",
    "null",
    "NULL",
    "None",
    "#N/A",
    "-",
    "--",
    "?",
)
"""What stands for a missing number. A label is never missing for being spelled like this."""
_BLANKS = {blank.casefold() for blank in BLANKS} | {"–", "—", "."}
_FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)'*(\s*[=+\-@＝＋－＠]| *[\t\r])")
_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
"""Full-width digits and signs, as East Asian keyboards type them."""
_SPACERS = _NARROW | str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "’": " ", "'": " "})
_SPACED = re.compile(r"[+-]?[0-9]{1,3}( [0-9]{3})+([.,][0-9]+)?")
_PLAIN = re.compile(
    r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?|[+-]?inf(inity)?", re.IGNORECASE
)
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = {
    ".": re.compile(r"[+-]?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]*)?"),
    ",": re.compile(r"[+-]?[0-9]{1,3}(\.[0-9]{3})+(,[0-9]*)?"),
}
_CLOCK = re.compile(
    r"(-?)(?:([0-9]{1,6}):(?=[0-5]?[0-9]:))?([0-9]{1,6}):([0-5]?[0-9](?:[.,][0-9]+)?)(?: ?([ap])m)?", re.I
)
DATE = re.compile(r"([0-9]{1,4})[-/.]([0-9]{1,2})[-/.]([0-9]{2,4}|[0-9](?![0-9]))(?:[T ,]+(.*))?")
_FEW = 200
"""Fewer numbers than this are quicker to write one by one."""
_EPOCHS = ((1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3), (1e8, 1.0))


class BadCell(ValueError):
    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def guarded(text: str) -> str:
    """Behind an apostrophe, if a spreadsheet would run it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def name_in(cell: str) -> str:
    """The name of a label, tier or person: as typed, but for the space around it and the way its accents are stored."""
    return unguarded(unicodedata.normalize("NFC", cell.rstrip("\0").strip()))


def heading(cell: str) -> tuple[str, str]:
    """A column's name, in lower case with underscores for spaces, and its unit."""
    cell = cell.translate(_NARROW).strip().lstrip("#").strip()
    name, unit = match.groups() if (match := _UNIT.fullmatch(cell[:500])) else (cell, "")
    return "_".join(name.lower().split()), unit.strip()


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def _tidy(cell: str) -> str:
    cell = cell.translate(_SPACERS).strip()
    return cell.replace(" ", "") if _SPACED.fullmatch(cell) else cell


def is_number(cell: str) -> bool:
    cell = _tidy(cell)
    return bool(_PLAIN.fullmatch(cell) or any(pattern.fullmatch(cell) for pattern in _GROUPED.values()))


def is_time(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell.strip()) or DATE.fullmatch(cell.strip()))


def decimal_mark(cell: str) -> str:
    """The decimal mark that a number must have, or blank if it shows none or could be read either way."""
    if _EITHER.fullmatch(cell):
        return ""
    if _PLAIN.fullmatch(cell):
        return "," if "," in cell else "." if "." in cell else ""
    return next((mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(cell)), "")


def numbers(cells: Sequence[str], usual_mark: str) -> Array:
    """A column's numbers, NaN where blank. `usual_mark` is the file's decimal mark, if that is known."""
    if usual_mark != "," and "_" not in "".join(cells):
        try:
            return np.array(cells, float)
        except ValueError:
            pass
    tidied = {cell: _tidy(cell) for cell in dict.fromkeys(cells)}
    marks = {decimal_mark(cell) for cell in tidied.values()} - {""}
    grouped = any(decimal_mark(cell) and not _PLAIN.fullmatch(cell) for cell in tidied.values())
    marks = marks or ({usual_mark} - {""})
    values = {}
    for cell, tidy in tidied.items():
        try:
            values[cell] = _number(tidy, marks, grouped)
        except ValueError as error:
            raise BadCell(list(cells).index(cell), f"{cell.strip()[:40]!r} {error}") from None
    return np.array([values[cell] for cell in cells], float)


def _number(cell: str, marks: set[str], grouped: bool) -> float:
    if is_blank(cell):
        return math.nan
    if not is_number(cell):
        raise ValueError("is not a number")
    mark = decimal_mark(cell)
    if _EITHER.fullmatch(cell):
        if marks == {cell[-4]} or (not marks and cell[-4] == "."):
            mark = cell[-4]
        elif grouped and len(marks) == 1:
            (mark,) = marks
        else:
            raise ValueError(
                "could be a decimal or have a thousands separator. Save the file without such separators"
            )
    return float(cell.replace("." if mark == "," else ",", "").replace(",", "."))


def clock_seconds(cell: str) -> float | None:
    """`hh:mm:ss.fff` or `mm:ss.fff`."""
    if not (match := _CLOCK.fullmatch(cell.strip())):
        return None
    sign, hours, minutes, seconds, half = match.groups()
    if half and hours is None:
        hours, minutes, seconds = minutes, seconds.replace(",", "."), "0"
    hour = int(hours or 0) % 12 + 12 * (half.lower() == "p") if half else int(hours or 0)
    return round(
        (-1 if sign else 1) * (3600 * hour + 60 * float(minutes) + float(seconds.replace(",", "."))), 9
    )


def epoch_unit(stamp: float) -> float | None:
    """The seconds in one unit of a number that is large enough to count from 1970."""
    return next((unit for least, unit in _EPOCHS if least <= stamp < 100 * least), None)


def epoch_seconds(iso: str) -> float:
    """A date without a zone counts as UTC."""
    moment = datetime.fromisoformat(iso.strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def iso_of(seconds: float) -> str:
    """The date and time so many seconds after 1970, or blank if that is none that a recording could have."""
    return datetime.fromtimestamp(round(float(seconds), 6), UTC).isoformat() if 0 <= seconds < 1e11 else ""


def shown(number: float) -> str:
    """A number for a file: no exponent, no needless digits, and none of the noise of arithmetic."""
    return f"{number + 0.0:.9f}".rstrip("0").rstrip(".") if abs(number) >= 5e-10 else "0"


def all_shown(numbers: Array) -> list[str]:
    """Each as `shown` gives it. Whole parts repeat, and so do fractions, so each is worked out once."""
    if len(numbers) < _FEW:
        return list(map(shown, numbers.tolist()))
    fractions, wholes = np.modf(np.abs(numbers))
    carried, billionths = np.divmod(np.rint(fractions * 1e9), 1e9)
    wholes += carried
    texts = _each(wholes, "{:.0f}".format) + _each(billionths, lambda part: shown(part / 1e9)[1:])
    negative = (numbers < 0) & (wholes + billionths > 0)
    texts[negative] = "-" + texts[negative]
    return list(texts.tolist())


def _each(values: Array, text: Callable[[float], str]) -> Array:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array(list(map(text, distinct.tolist())), object)[places]
