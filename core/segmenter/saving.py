"""Nested named tuples of arrays, as JSON beside a flat dictionary of arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kinegraph.core.arrays import Array


def pack(value: Any, arrays: dict[str, Array]) -> Any:
    """`value` as plain JSON values. Its arrays go into `arrays`, under names that the JSON refers to."""
    if isinstance(value, np.ndarray):
        arrays[name := f"a{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return {
            "type": type(value).__name__,
            "fields": {k: pack(v, arrays) for k, v in value._asdict().items()},
        }
    if isinstance(value, list | tuple):
        return [pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def unpack(packed: Any, arrays: Mapping[str, Array], types: Iterable[type]) -> Any:
    """The value that `pack` was given, built from the named tuples in `types` and no others."""
    if isinstance(packed, list):
        return [unpack(item, arrays, types) for item in packed]
    if not isinstance(packed, dict):
        return packed
    if "array" in packed:
        return arrays[packed["array"]]
    kind = {kind.__name__: kind for kind in types}[packed["type"]]
    return kind(**{name: unpack(value, arrays, types) for name, value in packed["fields"].items()})
