"""How large a file may be. Each limit lies well above real use, and docs/formats.md states them."""

TABLE_BYTES = 2 << 30
"""Of a table or a motion file, once unpacked."""
DOCUMENT_BYTES = 512 << 20
"""Of a label file, a workbook once unpacked, or anything else that is parsed into objects."""
PACKING = 200
"""How many times its own size a packed file may unpack to, beyond `SMALL`."""
SMALL = 16 << 20
COLUMNS = 20_000
VALUES = 500_000_000
"""Samples times channels, in one file."""
PIXELS = 150_000_000
NESTING = 200
"""Of XML elements, joints and child tiers."""
FRAMES = 20_000_000
"""The highest frame number."""
SECONDS = 1e8
"""The latest time of a label: over three years."""
CROWD = 500
"""People with a group in one frame."""
TIERS = 1_000
LABELS = 20_000
"""In a project."""
