"""Nested named tuples of arrays, as JSON beside a flat dictionary of arrays."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.errors import KinegraphError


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


def unpack(packed: Any, arrays: Mapping[str, Array], *types: type) -> Any:
    """The value that `pack` was given. It is built from `types` and the named tuples within them, and no others."""
    known = {kind.__name__: kind for root in types for kind in _within(root)}

    def build(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(build, part))
        if not isinstance(part, dict):
            return part
        if "array" in part:
            return arrays[part["array"]]
        return known[part["type"]](**{name: build(value) for name, value in part["fields"].items()})

    try:
        return build(packed)
    except (LookupError, TypeError) as error:
        raise KinegraphError(
            "This model is damaged, or a newer Kinegraph trained it. Train it again, or upgrade Kinegraph."
        ) from error


def _within(hint: Any) -> Iterator[type]:
    """The named tuples that a type is made of, itself included."""
    is_record = hasattr(hint, "_fields")
    if is_record:
        yield hint
    for inner in hint.__annotations__.values() if is_record else get_args(hint):
        yield from _within(inner)
