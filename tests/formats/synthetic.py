"""A synthetic file of any length in each format that is read. The benchmark uses these too."""

import json
import zipfile
from fractions import Fraction

import numpy as np
from PIL import Image

ASF = """:version 1.10
:units
  length 0.45
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    id 1
    name hip
    direction 0.6 -0.8 0
    length 2
    axis 0 0 0 XYZ
  end
  begin
    id 2
    name femur
    direction 0 -1 0
    length 7
    axis 10 -30 20 XYZ
    dof rx ry rz
    limits (-160.0 20.0)
           (-70.0 70.0)
           (-60.0 70.0)
  end
  begin
    id 3
    name foot
    direction 0 0 1
    length 3
    axis -90 5 20 XYZ
    dof rx rz
  end
:hierarchy
  begin
    root hip
    hip femur
    femur foot
  end
"""


def values(rows, columns):
    return np.random.default_rng(rows).uniform(-90, 90, (rows, columns)).round(4)


def lines(table, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in np.asarray(table).tolist())


def timed(n, columns):
    return np.column_stack([np.arange(n) / 50, values(n, columns)])


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def table(folder, n):
    return saved(folder / "a.csv", "time,acc_x,acc_y,acc_z,gyro_x,gyro_y,gyro_z\n" + lines(timed(n, 6)))


def workbook(folder, n):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [["time", "a", "b", "c"], *timed(n, 3).tolist()]:
        sheet.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def arrays(folder, n):
    np.savez(folder / "a.npz", time=np.arange(n) / 50, pose=values(n, 15).reshape(n, 5, 3))
    return folder / "a.npz"


def phone(folder, n):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for name in ("Accelerometer", "Gyroscope"):
            rows = (
                f"{17 * 10**17 + i * 20_000_000},{t},{z},{y},{x}\n"
                for i, (t, z, y, x) in enumerate(timed(n, 3))
            )
            archive.writestr(f"{name}.csv", "time,seconds_elapsed,z,y,x\n" + "".join(rows))
    return folder / "a.zip"


def bvh(folder, n, joints=20):
    text = (
        "HIERARCHY\nROOT j0\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition "
        "Yposition Zposition Zrotation Xrotation Yrotation\n"
    )
    text += "".join(
        f"JOINT j{j}\n{{\nOFFSET 1 {j} 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
        for j in range(1, joints)
    )
    text += "End Site\n{\nOFFSET 0 1 0\n}\n" + "}\n" * joints + f"MOTION\nFrames: {n}\nFrame Time: .0083333\n"
    return saved(folder / "a.bvh", text + lines(values(n, 3 + 3 * joints), " "))


def amc(folder, n):
    saved(folder / "a.asf", ASF)
    frame = "{}\nroot {} {} {} {} {} {}\nfemur {} {} {}\nfoot {} {}\n"
    return saved(
        folder / "a_01.amc",
        ":FULLY-SPECIFIED\n:DEGREES\n"
        + "".join(frame.format(i + 1, *row) for i, row in enumerate(values(n, 11).tolist())),
    )


def c3d(folder, n):
    import c3d

    writer = c3d.Writer(point_rate=100.0, analog_rate=200.0, point_scale=-1.0)
    points = np.zeros((n, 6, 5), np.float32)
    points[:, :, :3] = values(n, 18).reshape(n, 6, 3)
    points[1, 2, 3] = -1
    writer.add_frames([(frame, np.array([[i, i + 1.0]])) for i, frame in enumerate(points)])
    writer.set_point_labels([f"M{i}" for i in range(6)])
    writer.set_analog_labels(["force"])
    with (folder / "a.c3d").open("wb") as file:
        writer.write(file)
    return folder / "a.c3d"


def trc(folder, n, delimiter="\t"):
    head = f"PathFileType,4,(X/Y/Z),a.trc\nDataRate,CameraRate,NumFrames,NumMarkers,Units\n50,50,{n},6,mm\nFrame#,Time,"
    head += (
        ",,,".join("ABCDEF")
        + ",,\n,,"
        + ",".join(f"{axis}{i + 1}" for i in range(6) for axis in "XYZ")
        + "\n\n"
    )
    return saved(
        folder / "a.trc",
        (head + lines(np.column_stack([np.arange(n) + 1, timed(n, 18)]))).replace(",", delimiter),
    )


def deeplabcut(folder, n):
    head = "scorer" + ",DLC" * 18 + "\nindividuals" + ",black" * 9 + ",white" * 9 + "\nbodyparts"
    head += (",nose" * 3 + ",ear" * 3 + ",tail" * 3) * 2 + "\ncoords" + ",x,y,likelihood" * 6 + "\n"
    return saved(
        folder / "miceDLC_resnet50.csv", head + lines(np.column_stack([np.arange(n), abs(values(n, 18))]))
    )


def openpose(folder, n):
    body = np.column_stack([abs(values(25, 2)), np.ones(25)])
    for frame in range(n):
        people = [
            {"pose_keypoints_2d": (body + np.array([x + frame % 50 / 10, 0, 0])).ravel().tolist()}
            for x in (0, 500)
        ]
        text = json.dumps({"version": 1.3, "people": people[:: -1 if frame % 2 else 1]})
        saved(folder / "a_json" / f"a_{frame:012d}_keypoints.json", text)
    return folder / "a_json"


def segments(folder, n):
    rows = (f"a,posture,{i / 2},{i / 2 + 0.5},label{i % 5}\n" for i in range(n))
    return saved(folder / "a.csv", "recording,tier,start,end,label\n" + "".join(rows))


def boris(folder, n):
    rows = (f"a\tsubject{i % 2}\tb{i % 5}\t\tSTATE\t{i}.000\t{i}.500\n" for i in range(n))
    head = "Observation id\tSubject\tBehavior\tBehavioral category\tBehavior type\tStart (s)\tStop (s)\n"
    return saved(folder / "a.tsv", head + "".join(rows))


def audacity(folder, n):
    return saved(folder / "a.txt", "".join(f"{i:.6f}\t{i + 0.5:.6f}\tcall{i % 5}\n" for i in range(n)))


def textgrid(folder, n):
    head = (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n'
        f'{n}\n<exists>\n1\n"IntervalTier"\n"words"\n0\n{n}\n{n}\n'
    )
    return saved(folder / "a.TextGrid", head + "".join(f'{i}\n{i + 1}\n"word{i % 5}"\n' for i in range(n)))


def eaf(folder, n):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="ts{i}" TIME_VALUE="{500 * i}"/>\n' for i in range(n + 1))
    value = "<ANNOTATION_VALUE>v{}</ANNOTATION_VALUE>"
    aligned = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{i}" TIME_SLOT_REF1="ts{i}" TIME_SLOT_REF2="ts{i + 1}">'
        f"{value.format(i % 5)}</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
        for i in range(n)
    )
    referring = "".join(
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r{i}" ANNOTATION_REF="a{i}">{value.format(i % 2)}'
        "</REF_ANNOTATION></ANNOTATION>\n"
        for i in range(0, n, 5)
    )
    return saved(
        folder / "a.eaf",
        f"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>\n{slots}</TIME_ORDER>\n"
        f'<TIER TIER_ID="top">\n{aligned}</TIER><TIER TIER_ID="below" PARENT_REF="top">\n{referring}</TIER>'
        "</ANNOTATION_DOCUMENT>",
    )


def people(folder, n):
    rows = (f"a,{i // 4 * 10},{i % 4},{i % 300},50,40,90,act{i // 40 % 3},{i % 2},walk\n" for i in range(n))
    return saved(
        folder / "a.csv", "scene,frame,person,x,y,width,height,action,group,activity\n" + "".join(rows)
    )


def mot(folder, n):
    return saved(
        folder / "a.txt", "".join(f"{i // 4 + 1},{i % 4 + 1},{i % 300},51,40,90,1,1,1\n" for i in range(n))
    )


def cvat(folder, n):
    boxes = "".join(
        f'<box frame="{i}" keyframe="1" outside="0" xtl="{i % 300}" ytl="5" xbr="400" ybr="90">'
        f'<attribute name="action">act{i // 40 % 3}</attribute></box>\n'
        for i in range(n)
    )
    return saved(
        folder / "a.xml", f'<annotations><track id="0" label="person">\n{boxes}</track></annotations>'
    )


def coco(folder, n):
    images = [{"id": i, "file_name": f"frame_{i:06d}.jpg"} for i in range(n // 4 + 1)]
    boxes = [
        {
            "image_id": i // 4,
            "category_id": 1,
            "bbox": [i % 300, 5, 40, 90],
            "attributes": {"track_id": i % 4},
        }
        for i in range(n)
    ]
    document = {"categories": [{"id": 1, "name": "person"}], "images": images, "annotations": boxes}
    return saved(folder / "a.json", json.dumps(document, indent=1))


def labelme(folder, n):
    shape = {"label": "person", "shape_type": "rectangle", "flags": {"sitting": True}}
    shapes = [shape | {"points": [[i + 30, 40], [i, 10]], "group_id": i} for i in range(n)]
    return saved(
        folder / "a.json",
        json.dumps({"flags": {"talk": True}, "shapes": shapes, "imagePath": "a.png"}, indent=1),
    )


def yolo(folder, n):
    Image.new("RGB", (200, 100)).save(folder / "a.png")
    return saved(
        folder / "a.txt", "".join(f"{i % 2} {0.25 + i / n / 2:.6f} 0.5 0.25 0.5\n" for i in range(n))
    )


def scheme(folder, n):
    labels = json.dumps([f"label{i}" for i in range(n)])
    text = (
        f'forbid = [["a:label0", "c:x"]]\n[tiers.a]\nlabels = '
        f'{labels}\n[tiers.b]\nparent = "a:label1"\nlabels = ["y"]\n'
    )
    return saved(folder / "a.toml", text + '[tiers.c]\nlabels = ["x"]\nkeys = ["q"]\ncolours = ["#102030"]\n')


def image(folder, n):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (n, 64, 3), np.uint8)).save(folder / "a.png")
    return folder / "a.png"


def numbered(frame):
    """A picture with its number drawn in, as twelve bars."""
    picture = np.zeros((64, 96, 3), np.uint8)
    picture[:32] = np.repeat([255 * (frame >> bit & 1) for bit in range(12)], 8)[None, :, None]
    return picture


def number_in(picture):
    return sum(int(picture[8:24, 8 * bit + 2 : 8 * bit + 6].mean() > 127) << bit for bit in range(12))


def video(folder, n, name="a.mp4", codec="libx264", stamps=None, rotation=0):
    """With B-frames. `stamps` are the presentation times, in 25ths of a second."""
    import av

    with av.open(str(folder / name), "w") as container:
        stream = container.add_stream(codec, 25, width=96, height=64, pix_fmt="yuv420p")
        stream.codec_context.gop_size, stream.codec_context.max_b_frames = 12, 2
        if rotation:
            stream.set_display_rotation(rotation)
        for i, stamp in enumerate(stamps or range(n)):
            frame = av.VideoFrame.from_ndarray(numbered(i), "rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return folder / name


MAKERS = {
    make.__name__: make
    for make in (
        *(
            table,
            workbook,
            arrays,
            phone,
            bvh,
            amc,
            c3d,
            trc,
            deeplabcut,
            openpose,
            segments,
            boris,
            audacity,
        ),
        *(textgrid, eaf, people, mot, cvat, coco, labelme, yolo, scheme, image, video),
    )
}
