"""The container of glTF 2.0: a JSON tree and one buffer. trimesh writes no animations, so this does."""

import base64
import json
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from castle_sim import __version__

# Numbers from the specification.
FLOAT = 5126
UNSIGNED_SHORT = 5123
VERTEX_DATA, INDEX_DATA = 34962, 34963
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}


class Channel(NamedTuple):
    """One property of a node through an animation. `times` and `values` are accessors."""

    node: int
    path: str
    times: int
    values: int


class Gltf:
    """A file being put together. Each `add` method returns the index of what it added."""

    def __init__(self) -> None:
        self._tree: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": f"castle-sim {__version__}"},
            "scene": 0,
        }
        self._buffer = bytearray()

    def add(self, section: str, **entry: Any) -> int:
        self._tree.setdefault(section, []).append(entry)
        return len(self._tree[section]) - 1

    def add_bytes(self, data: bytes, **view: Any) -> int:
        index = self.add("bufferViews", buffer=0, byteOffset=len(self._buffer), byteLength=len(data), **view)
        self._buffer += _padded(data, b"\0")
        return index

    def add_floats(self, values: ArrayLike, **view: Any) -> int:
        """An accessor for an array (n,) or (n, 2 to 4)."""
        array = np.asarray(values, "<f4")
        rows = array.reshape(len(array), -1)
        return self.add(
            "accessors",
            bufferView=self.add_bytes(rows.tobytes(), **view),
            componentType=FLOAT,
            count=len(rows),
            type=_TYPES[rows.shape[1]],
            min=rows.min(axis=0).tolist(),
            max=rows.max(axis=0).tolist(),
        )

    def add_indices(self, indices: ArrayLike) -> int:
        """An accessor for the corners of triangles."""
        array = np.asarray(indices, "<u2")
        view = self.add_bytes(array.tobytes(), target=INDEX_DATA)
        return self.add(
            "accessors", bufferView=view, componentType=UNSIGNED_SHORT, count=len(array), type="SCALAR"
        )

    def add_animation(self, name: str, channels: Sequence[Channel]) -> int:
        samplers = [{"input": one.times, "output": one.values, "interpolation": "LINEAR"} for one in channels]
        targets = [
            {"sampler": index, "target": {"node": one.node, "path": one.path}}
            for index, one in enumerate(channels)
        ]
        return self.add("animations", name=name, samplers=samplers, channels=targets)

    def encode(self, binary: bool, remark: str = "") -> bytes:
        """A GLB, or else JSON with the buffer inside it. The `remark` is about the whole file."""
        if remark:
            self._tree["asset"]["extras"] = {"note": remark}
        buffer: dict[str, Any] = {"byteLength": len(self._buffer)}
        if not binary:
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(self._buffer).decode()
        text = json.dumps(
            {**self._tree, "buffers": [buffer]}, separators=(",", ":"), allow_nan=False
        ).encode()
        if not binary:
            return text
        chunks = _chunk(b"JSON", _padded(text, b" ")) + _chunk(b"BIN\0", bytes(self._buffer))
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack("<I4s", len(data), kind) + data
