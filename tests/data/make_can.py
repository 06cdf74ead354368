"""Writes examples/can.glb: a drinks can with a printed label. Run it from the repository's root."""

import json
import math
import struct
import zlib
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float]

RADIUS, LABEL = 0.033, 0.047
WIDTH, HEIGHT = 512, 232
# Radius and height of one metal end, from the label's edge to the axis.
END: list[Point] = [(RADIUS, LABEL), (0.028, 0.056), (0.028, 0.06), (0.026, 0.06), (0.025, 0.057), (0.0, 0.057)]
TEAL, CREAM, ORANGE = (0, 121, 140), (255, 248, 235), (245, 150, 50)


def arc(x: float, y: float, radius: float, start: int, end: int) -> list[Point]:
    angles = map(math.radians, range(start, end + 1, 15))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


# The strokes of each letter of "jounce", in a cell 2 wide whose baseline is y = 0.
LETTERS: list[list[list[Point]]] = [
    [[*arc(1, 0, 1, 255, 360), (2, 2)], [(2, 2.9), (2, 2.91)]],
    [arc(1, 1, 1, 0, 360)],
    [[(0, 2), *arc(1, 1, 1, 180, 360), (2, 2)]],
    [[(2, 0), *arc(1, 1, 1, 0, 180), (0, 0)]],
    [arc(1.2, 1, 1, 45, 315)],
    [[(0, 1), *arc(1, 1, 1, 0, 315)]],
]
SEGMENTS = [
    [(WIDTH / 2 + 9.5 * (x + 2.9 * index - 8.6), 96 - 9.5 * y) for x, y in pair]
    for index, strokes in enumerate(LETTERS)
    for stroke in strokes
    for pair in pairwise(stroke)
]


def gap(x: float, y: float, a: Point, b: Point) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = min(max(((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy), 0), 1)
    return math.hypot(x - a[0] - along * dx, y - a[1] - along * dy)


def pixel(x: int, y: int) -> int:
    """An index into a ramp from cream (0) through teal (4) to orange (8)."""
    if 60 < y < 115:
        ink = 3.1 - min(gap(x, y, a, b) for a, b in SEGMENTS)
        return 4 - round(4 * min(max(ink, 0), 1))
    wave = y - 195 + 55 * abs(math.sin(4 * math.pi * x / WIDTH + math.pi / 2))
    return 4 + round(4 * min(max(wave / 2, 0), 1))


def label() -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    ramps = [(CREAM, TEAL, step) for step in range(4)] + [(TEAL, ORANGE, step) for step in range(5)]
    palette = bytes(a + (b - a) * step // 4 for start, end, step in ramps for a, b in zip(start, end))
    rows = (bytes([0, *(16 * pixel(x, y) + pixel(x + 1, y) for x in range(0, WIDTH, 2))]) for y in range(HEIGHT))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, 4, 3, 0, 0, 0)) + chunk(b"PLTE", palette)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"".join(rows), 9)) + chunk(b"IEND", b"")


data = bytearray()
views: list[dict[str, object]] = []
accessors: list[dict[str, object]] = []


def view(content: bytes) -> int:
    views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(content)})
    data.extend(content + bytes(-len(content) % 4))
    return len(views) - 1


def accessor(code: str, items: list[tuple[float, ...]]) -> int:
    layout = struct.Struct(f"<{len(items[0])}{code}")
    content = b"".join(layout.pack(*item) for item in items)
    columns = list(zip(*layout.iter_unpack(content)))
    kind = {"componentType": 5126 if code == "f" else 5121, "type": ["SCALAR", "VEC2", "VEC3"][len(columns) - 1]}
    bounds = {"min": [min(column) for column in columns], "max": [max(column) for column in columns]}
    accessors.append({"bufferView": view(content), "count": len(items), **kind, **bounds})
    return len(accessors) - 1


def lathe(profile: list[Point], sides: int, material: int) -> dict[str, object]:
    """Sweeps a profile about y, through `sides` fortieths of a turn from -z. Material 0 is the label."""
    grid = [(row, side, math.pi * (side / 20 - 1)) for row in range(len(profile)) for side in range(sides + 1)]
    positions: list[tuple[float, ...]] = []
    normals: list[tuple[float, ...]] = []
    for row, _, angle in grid:
        (radius, y), before, after = profile[row], profile[max(row - 1, 0)], profile[min(row + 1, len(profile) - 1)]
        tilt = math.atan2(before[0] - after[0], after[1] - before[1])
        positions.append((radius * math.sin(angle), y, radius * math.cos(angle)))
        normals.append((math.cos(tilt) * math.sin(angle), math.sin(tilt), math.cos(tilt) * math.cos(angle)))
    attributes = {"POSITION": accessor("f", positions), "NORMAL": accessor("f", normals)}
    if material == 0:
        attributes["TEXCOORD_0"] = accessor("f", [(side / sides, 1 - row) for row, side, _ in grid])
    corners = [row * (sides + 1) + side for row in range(len(profile) - 1) for side in range(sides)]
    quad = [0, 1, sides + 2, 0, sides + 2, sides + 1]
    indices = accessor("B", [(corner + offset,) for corner in corners for offset in quad])
    return {"primitives": [{"attributes": attributes, "indices": indices, "material": material}]}


# Each end is four copies of a quarter.
turns = [(round(math.sin(k * math.pi / 4), 7), round(math.cos(k * math.pi / 4), 7)) for k in range(4)]
ends = [{"mesh": 1, "rotation": turn} for sin, cos in turns for turn in ([0, sin, 0, cos], [cos, 0, sin, 0])]
document = {
    "asset": {"version": "2.0"},
    "scene": 0,
    "scenes": [{"nodes": list(range(9))}],
    "nodes": [{"mesh": 0}, *ends],
    "meshes": [lathe([(RADIUS, -LABEL), (RADIUS, LABEL)], 40, 0), lathe(END, 10, 1)],
    "materials": [
        {"name": "Label", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}},
        {"name": "Metal", "pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.62, 0.66, 1]}},
    ],
    "textures": [{"source": 0}],
    "images": [{"bufferView": view(label()), "mimeType": "image/png"}],
    "accessors": accessors,
    "bufferViews": views,
    "buffers": [{"byteLength": len(data)}],
}
text = json.dumps(document, separators=(",", ":")).encode()
text += b" " * (-len(text) % 4)
body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
Path("examples/can.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
