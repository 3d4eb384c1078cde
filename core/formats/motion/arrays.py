"""NumPy files: samples by channels, samples by joints by axes, or named arrays of one length."""

import io
import tokenize

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.channels import Channels
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents
from kinegraph.core.formats.motion.clock import in_order
from kinegraph.core.formats.motion.joints import distinct, joints_among
from kinegraph.core.formats.motion.stamps import clock_columns, read_clock
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.source import Source
from kinegraph.core.formats.syntax import archive
from kinegraph.core.formats.syntax.cells import BadCell


class _Columns:
    """Arrays in the shape that `read_clock` asks of a table."""

    def __init__(self, source: Source, series: list[Array]) -> None:
        self.source, self.series, self.notes = source, series, list[str]()

    def __len__(self) -> int:
        return len(self.series[0])

    def error(self, cause: str, row: int) -> Exception:
        return self.source.error(f"in row {row}, {cause}")

    def filled(self, column: int) -> Array:
        return np.asarray(np.isfinite(self.series[column]))

    def is_text(self, column: int) -> bool:
        return False

    def text(self, column: int) -> list[str]:
        return [str(value) for value in self.series[column]]

    def numbers(self, column: int, name: str) -> Array:
        series = self.series[column]
        return series.astype(float if series.dtype.kind == "f" else np.int64)


def _arrays(source: Source) -> dict[str, Array]:
    if source.suffix == ".npz":
        with archive.opened(source, limits.TABLE_BYTES) as opened:
            files = {name.removesuffix(".npy"): opened.read(name) for name in opened.namelist()}
    else:
        files = {"": source.data(limits.TABLE_BYTES)}
    with source.explained(
        ValueError, TypeError, SyntaxError, OverflowError, tokenize.TokenError, expected="an array of numbers"
    ):
        arrays = {
            name: np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
            for name, data in files.items()
        }
    for name, array in list(arrays.items()):
        if array.dtype.names:
            del arrays[name]
            arrays |= {field: array[field] for field in array.dtype.names}
    return arrays


def _names(name: str, shape: tuple[int, ...]) -> list[str]:
    if len(shape) == 2 and shape[1] in (2, 3):
        return [f"{name or 'joint'}_{j + 1}_{axis}" for j in range(shape[0]) for axis in "xyz"[: shape[1]]]
    return (
        [f"{name or 'column'}_{i + 1}" for i in range(int(np.prod(shape)))] if shape else [name or "column_1"]
    )


def read(source: Source, options: ImportOptions) -> Contents:
    arrays = _arrays(source)
    numeric = {
        name: array
        for name, array in arrays.items()
        if array.dtype.kind in "biuf" and array.ndim and array.size
    }
    length = max(map(len, numeric.values()), default=0)
    kept = {name: array for name, array in numeric.items() if len(array) == length}
    if not kept or sum(array.size // length for array in kept.values()) > limits.COLUMNS:
        raise source.error(
            f"it needs numbers with a row for each sample, in at most {limits.COLUMNS:,} columns"
        )
    names = distinct([own for name, array in kept.items() for own in _names(name.lower(), array.shape[1:])])
    columns = _Columns(source, [series for array in kept.values() for series in array.reshape(length, -1).T])
    if left := arrays.keys() - kept.keys():
        columns.notes.append(
            f"arrays that are not a number for each sample were left out: {', '.join(sorted(left))}"
        )
    headings = [(name, "") for name in names]
    times = clock_columns(headings, [""] * len(names))
    clock = read_clock(columns, headings, times, options)
    chosen = [column for column in range(len(names)) if column not in (*times, clock.column)]
    if not chosen or not (np.abs(clock.time) <= limits.SECONDS).all():
        raise source.error("it has no channels, or a time is missing or out of range")
    with np.errstate(all="ignore"):
        values = np.hstack([array.reshape(length, -1) for array in kept.values()], dtype=np.float32).take(
            chosen, axis=1
        )
    values[np.isinf(values)] = np.nan
    try:
        time, values, _ = in_order(clock.time, values, columns.notes)
    except BadCell as error:
        raise columns.error(str(error), error.row) from None
    own = tuple(names[column] for column in chosen)
    channels = Channels(time, values, own, ("",) * len(own), joints_among(own), origin=clock.origin)
    return Contents(channels={"": channels}, notes=columns.notes)
