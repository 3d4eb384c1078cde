"""A figure's motion as the text of a BVH file, in centimetres."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from kinegraph.sample_data.generate.figure import JOINTS, TIPS, Build, Motion, Point

_ORDER = "YZX"


def _hierarchy(joint: str, build: Build) -> Iterator[str]:
    def offset(point: Point) -> str:
        return "OFFSET " + " ".join(f"{100 * value:.2f}" for value in build.fit(point))

    parent, place = JOINTS[joint]
    rotations = " ".join(f"{axis}rotation" for axis in _ORDER)
    yield f"JOINT {joint}" if parent else f"ROOT {joint}"
    yield "{"
    yield f"  {offset(place)}"
    yield f"  CHANNELS 3 {rotations}" if parent else f"  CHANNELS 6 Xposition Yposition Zposition {rotations}"
    for child, (its_parent, _) in JOINTS.items():
        if its_parent == joint:
            yield from (f"  {line}" for line in _hierarchy(child, build))
    if joint in TIPS:
        yield from ("  End Site", "  {", f"    {offset(TIPS[joint])}", "  }")
    yield "}"


def bvh_text(motion: Motion, rate: float) -> str:
    """The whole file, with values rounded to a millimetre or a tenth of a degree."""
    header = list(_hierarchy("Hips", motion.build))
    columns = [100 * motion.places["Hips"]]
    for joint in (line.split()[1] for line in header if line.split()[0] in ("ROOT", "JOINT")):
        parent, axes = JOINTS[joint][0], motion.axes[joint]
        local = motion.axes[parent].transpose(0, 2, 1) @ axes if parent else axes
        columns.append(Rotation.from_matrix(local).as_euler(_ORDER, degrees=True))
    values = np.hstack(columns).round(1) + 0.0  # adding zero drops the sign of -0
    rows = [" ".join(f"{value:g}" for value in row) for row in values]
    lines = ["HIERARCHY", *header, "MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / rate:g}", *rows]
    return "\n".join(lines) + "\n"
