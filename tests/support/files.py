"""Writers for the formats that Slender reads, from the standard library alone."""

import ast
import io
import json
import math
import random
import struct
import zipfile
import zlib

CODES = {"f2": "e", "f4": "f", "f8": "d", "i2": "h", "i8": "q", "u1": "B", "b1": "?"}


def npy(shape, values, dtype="<f4", fortran=False, version=1):
    """`values` are in the order in which they are to be stored."""
    header = f"{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {tuple(shape)}, }}\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    layout = f"{'>' if dtype[0] == '>' else '<'}{len(values)}{CODES.get(dtype[1:], 'B')}"
    start = b"\x93NUMPY" + bytes([version, 0]) + length + header.encode()
    return start + struct.pack(layout, *values)


def read_npy(path):
    content = path.read_bytes()
    end = 10 + struct.unpack("<H", content[8:10])[0]
    rows, columns = ast.literal_eval(content[10:end].decode())["shape"]
    values = struct.unpack(f"<{rows * columns}f", content[end:])
    return [values[row * columns : (row + 1) * columns] for row in range(rows)]


def npz(arrays, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in arrays.items():
            archive.writestr(f"{name}.npy", content)
    return buffer.getvalue()


def safetensors(dtype, shape, data, padding=0):
    entry = {"dtype": dtype, "shape": shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"z": entry}).encode() + b" " * padding
    return struct.pack("<Q", len(header)) + header + data


def png(side, colour_type, depth, pixel, palette=b""):
    """pixel(row, column) gives a pixel's bytes."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4, "big")
        )

    rows = b"".join(b"\0" + b"".join(pixel(r, c) for c in range(side)) for r in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, depth, colour_type, 0, 0, 0))
    body = (chunk(b"PLTE", palette) if palette else b"") + chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b"")


def flowers(count=60, labels=("iris", "rose", "tulip")):
    """Rows of four numbers and a label, in classes that are easy to tell apart."""
    draw = random.Random(0)
    return [
        [round(3 * math.cos(row % 3 * 2 + i) + draw.gauss(5, 0.4), 2) for i in range(4)]
        + [labels[row % 3]]
        for row in range(count)
    ]


def table(rows, delimiter=",", ending="\n"):
    return "".join(delimiter.join(map(str, row)) + ending for row in rows)
