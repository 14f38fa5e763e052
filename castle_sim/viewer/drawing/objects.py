"""Thin wrappers of OpenGL's programs, meshes and textures, which take numpy arrays."""

import ctypes
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl
from pyglet.graphics.shader import Shader

from castle_sim.files import bundled

FLOAT_BYTES = 4
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)])
_VECTOR_SETTERS: dict[int, Any] = {1: gl.glUniform1f, 2: gl.glUniform2f, 3: gl.glUniform3f, 4: gl.glUniform4f}


def new(generate: Callable[..., Any]) -> int:
    """The name of one new object, from a `glGen...` function."""
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name.value


def shader_source(name: str) -> str:
    """A file of assets/shaders, with each `#include FILE` line replaced."""
    text = (bundled("assets") / "shaders" / name).read_text("utf-8")
    return re.sub(r"^#include (\S+)$", lambda found: shader_source(found[1]), text, flags=re.MULTILINE)


class Program:
    """The shaders NAME.vert and NAME.frag, or another's fragment shader. `is_bent` defines BENT in them."""

    def __init__(self, name: str, fragment: str | None = None, is_bent: bool = False) -> None:
        header = "#version 330 core\n" + "#define BENT\n" * is_bent
        self._id = gl.glCreateProgram()
        self._shaders = [
            Shader(header + shader_source(f"{name}.vert"), "vertex"),
            Shader(header + shader_source(f"{fragment or name}.frag"), "fragment"),
        ]
        for shader in self._shaders:
            gl.glAttachShader(self._id, shader.id)
        gl.glLinkProgram(self._id)
        is_linked = gl.GLint()
        gl.glGetProgramiv(self._id, gl.GL_LINK_STATUS, ctypes.byref(is_linked))
        if not is_linked.value:
            raise RuntimeError(f"the {name} shaders do not link")

    def use(self, **uniforms: "ArrayLike | Texture") -> None:
        """Make it current, with these uniforms. Textures take units in the order given."""
        gl.glUseProgram(self._id)
        unit = 0
        for name, value in uniforms.items():
            location = gl.glGetUniformLocation(self._id, name.encode())
            if isinstance(value, Texture):
                value.bind(unit)
                gl.glUniform1i(location, unit)
                unit += 1
            elif (array := np.array(value, np.float32, order="C")).ndim == 2:
                gl.glUniformMatrix4fv(location, 1, True, array.ctypes.data_as(ctypes.POINTER(gl.GLfloat)))
            else:
                _VECTOR_SETTERS[array.size](location, *array.ravel().tolist())


class CardProgram:
    """Shaders that draw cards. Those for bent cards are made only when there are some."""

    def __init__(self, name: str) -> None:
        self._variant = cache(lambda is_bent: Program(name, is_bent=is_bent))

    def use(self, bends: "Mapping[str, ArrayLike | Texture]", **uniforms: "ArrayLike | Texture") -> None:
        """`bends` are the uniforms of bend.glsl, or empty for flat cards."""
        self._variant(bool(bends)).use(**uniforms, **bends)


class Mesh:
    """Triangles, whose vertex columns are split into attributes of the given widths."""

    draw_calls: ClassVar[int] = 0  # By all meshes, ever. Nothing else draws.
    FIRST_INSTANCE_ATTRIBUTE = 3

    def __init__(
        self, vertices: ArrayLike, widths: Sequence[int], instance_widths: Sequence[int] = ()
    ) -> None:
        self._array, self._instances = new(gl.glGenVertexArrays), new(gl.glGenBuffers)
        gl.glBindVertexArray(self._array)
        self._count = _fill(new(gl.glGenBuffers), vertices, gl.GL_STATIC_DRAW)
        _describe(widths, first=0, divisor=0)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._instances)
        _describe(instance_widths, self.FIRST_INSTANCE_ATTRIBUTE, divisor=1)

    def draw(self, instances: ArrayLike | None = None) -> None:
        """Draw it once, or once for each row of `instances`, in one call."""
        copies = 1 if instances is None else _fill(self._instances, instances, gl.GL_STREAM_DRAW)
        if copies:
            gl.glBindVertexArray(self._array)
            gl.glDrawArraysInstanced(gl.GL_TRIANGLES, 0, self._count, copies)
            Mesh.draw_calls += 1


class Texture:
    """A texture with linear filtering."""

    def __init__(self, kind: int = gl.GL_TEXTURE_2D, wrap: int = gl.GL_CLAMP_TO_EDGE) -> None:
        self.id, self.kind = new(gl.glGenTextures), kind
        self.set(gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        self.set(gl.GL_TEXTURE_WRAP_S, wrap)
        self.set(gl.GL_TEXTURE_WRAP_T, wrap)

    def bind(self, unit: int = 0) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(self.kind, self.id)

    def set(self, parameter: int, value: int) -> None:
        self.bind()
        gl.glTexParameteri(self.kind, parameter, value)

    def load(self, pixels: ArrayLike) -> None:
        """Take RGBA bytes: (rows, columns, 4), or (layers, rows, columns, 4) for an array texture."""
        array = np.ascontiguousarray(pixels, np.uint8)
        upload: Any = gl.glTexImage3D if array.ndim == 4 else gl.glTexImage2D
        self.bind()
        size = array.shape[-2::-1]
        upload(self.kind, 0, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, array.ctypes.data)

    def load_vectors(self, vectors: ArrayLike) -> None:
        """Take numbers of any size: (rows, columns, 3)."""
        array = np.ascontiguousarray(vectors, np.float32)
        rows, columns, _ = array.shape
        self.bind()
        gl.glTexImage2D(
            self.kind, 0, gl.GL_RGBA32F, columns, rows, 0, gl.GL_RGB, gl.GL_FLOAT, array.ctypes.data
        )

    def add_mipmaps(self, is_software: bool) -> None:
        """Keep it smooth from afar. The better filters cost a processor too much."""
        between_levels = gl.GL_LINEAR_MIPMAP_NEAREST if is_software else gl.GL_LINEAR_MIPMAP_LINEAR
        self.set(gl.GL_TEXTURE_MIN_FILTER, between_levels)
        gl.glGenerateMipmap(self.kind)
        if not is_software and gl.gl_info.have_extension("GL_EXT_texture_filter_anisotropic"):
            self.set(gl.GL_TEXTURE_MAX_ANISOTROPY, 8)


def _fill(buffer: int, rows: ArrayLike, usage: int) -> int:
    array = np.ascontiguousarray(rows, np.float32)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, array.nbytes, array.ctypes.data, usage)
    return len(array)


def _describe(widths: Sequence[int], first: int, divisor: int) -> None:
    stride = sum(widths) * FLOAT_BYTES
    for index, width in enumerate(widths):
        offset = sum(widths[:index]) * FLOAT_BYTES
        gl.glEnableVertexAttribArray(first + index)
        gl.glVertexAttribPointer(first + index, width, gl.GL_FLOAT, False, stride, offset)
        gl.glVertexAttribDivisor(first + index, divisor)
