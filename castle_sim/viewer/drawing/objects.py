"""Thin wrappers of OpenGL's programs, meshes, textures and framebuffers, which take numpy arrays."""

import ctypes
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from pyglet import gl
from pyglet.graphics.shader import Shader

from castle_sim.files import bundled

FLOAT_BYTES = 4
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)])
_VECTOR_SETTERS: dict[int, Any] = {1: gl.glUniform1f, 2: gl.glUniform2f, 3: gl.glUniform3f, 4: gl.glUniform4f}


def new_name(generate: Callable[..., Any]) -> int:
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
        self._array, self._instances = new_name(gl.glGenVertexArrays), new_name(gl.glGenBuffers)
        gl.glBindVertexArray(self._array)
        # A vertex that triangles share is shaded only once.
        distinct, order = np.unique(np.asarray(vertices, np.float32), axis=0, return_inverse=True)
        self._count, order = order.size, order.astype(np.uint32)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, new_name(gl.glGenBuffers))
        gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, order.nbytes, order.ctypes.data, gl.GL_STATIC_DRAW)
        _fill(new_name(gl.glGenBuffers), distinct, gl.GL_STATIC_DRAW)
        _describe(widths, first=0, divisor=0)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._instances)
        _describe(instance_widths, self.FIRST_INSTANCE_ATTRIBUTE, divisor=1)

    def draw(self, instances: ArrayLike | None = None) -> None:
        """Draw it once, or once for each row of `instances`, in one call."""
        copies = 1 if instances is None else _fill(self._instances, instances, gl.GL_STREAM_DRAW)
        if copies:
            gl.glBindVertexArray(self._array)
            gl.glDrawElementsInstanced(gl.GL_TRIANGLES, self._count, gl.GL_UNSIGNED_INT, None, copies)
            Mesh.draw_calls += 1


class Texture:
    """A texture with linear filtering."""

    def __init__(self, kind: int = gl.GL_TEXTURE_2D, wrap: int = gl.GL_CLAMP_TO_EDGE) -> None:
        self.id, self.kind = new_name(gl.glGenTextures), kind
        self.set(gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        self.set(gl.GL_TEXTURE_WRAP_S, wrap)
        self.set(gl.GL_TEXTURE_WRAP_T, wrap)

    def bind(self, unit: int = 0) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(self.kind, self.id)

    def set(self, parameter: int, value: int) -> None:
        self.bind()
        gl.glTexParameteri(self.kind, parameter, value)

    def load(self, pixels: ArrayLike, level: int = 0) -> None:
        """Take RGBA bytes: (rows, columns, 4), or (layers, rows, columns, 4) for an array texture."""
        array = np.ascontiguousarray(pixels, np.uint8)
        upload: Any = gl.glTexImage3D if array.ndim == 4 else gl.glTexImage2D
        self.bind()
        size = array.shape[-2::-1]
        upload(self.kind, level, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, array.ctypes.data)

    def load_vectors(self, vectors: ArrayLike) -> None:
        """Take numbers of any size: (rows, columns, 3)."""
        array = np.ascontiguousarray(vectors, np.float32)
        rows, columns, _ = array.shape
        self.bind()
        gl.glTexImage2D(
            self.kind, 0, gl.GL_RGBA32F, columns, rows, 0, gl.GL_RGB, gl.GL_FLOAT, array.ctypes.data
        )

    def load_with_mipmaps(self, pixels: ArrayLike, is_software: bool) -> None:
        """Keep squares, whose side is a power of two, smooth from afar."""
        array = np.ascontiguousarray(pixels, np.uint8)
        *layers, _, side, _ = array.shape
        # Pillow halves them ten times as fast as a software driver. As RGBX, it takes no notice of opacity.
        strip = Image.frombytes("RGBX", (side, array.size // (4 * side)), array.data)
        self.load(array)
        for level in range(1, side.bit_length()):
            strip = strip.reduce(2)
            self.load(np.asarray(strip).reshape(*layers, strip.width, strip.width, 4), level)
        # The better filters cost a processor too much.
        between_levels = gl.GL_LINEAR_MIPMAP_NEAREST if is_software else gl.GL_LINEAR_MIPMAP_LINEAR
        self.set(gl.GL_TEXTURE_MIN_FILTER, between_levels)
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


def driver_limit(name: int) -> int:
    """One of the driver's integer limits."""
    value = gl.GLint()
    gl.glGetIntegerv(name, ctypes.byref(value))
    return value.value


class Framebuffer:
    """A framebuffer. Number 0 is the window."""

    def __init__(self, size: tuple[int, int], number: int | None = None) -> None:
        self.size = size
        self._id = new_name(gl.glGenFramebuffers) if number is None else number
        self._buffers: list[int] = []

    @classmethod
    def picture(cls, size: tuple[int, int], samples: int = 0) -> "Framebuffer":
        """Colour and depth. Where the driver refuses the samples, it has none."""
        target = cls(size)
        target.bind()
        for form, attachment in (
            (gl.GL_RGBA8, gl.GL_COLOR_ATTACHMENT0),
            (gl.GL_DEPTH_COMPONENT24, gl.GL_DEPTH_ATTACHMENT),
        ):
            target._buffers.append(buffer := new_name(gl.glGenRenderbuffers))
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, buffer)
            gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, form, *size)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, buffer)
        is_complete = gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) == gl.GL_FRAMEBUFFER_COMPLETE
        if samples and not is_complete:
            target.delete()
            return cls.picture(size)
        return target

    @classmethod
    def of_texture(cls, side: int, is_depth: bool) -> tuple["Framebuffer", Texture]:
        """A square target and the texture that it fills. Beyond its edges there is no shadow."""
        target, texture = cls((side, side)), Texture(wrap=gl.GL_CLAMP_TO_EDGE)
        target.bind()
        if is_depth:
            inner, outer, attachment = gl.GL_DEPTH_COMPONENT24, gl.GL_DEPTH_COMPONENT, gl.GL_DEPTH_ATTACHMENT
            texture.set(gl.GL_TEXTURE_COMPARE_MODE, gl.GL_COMPARE_REF_TO_TEXTURE)
            gl.glDrawBuffer(gl.GL_NONE)
            gl.glReadBuffer(gl.GL_NONE)
        else:
            inner, outer, attachment = gl.GL_RGBA8, gl.GL_RGBA, gl.GL_COLOR_ATTACHMENT0
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, inner, side, side, 0, outer, gl.GL_FLOAT, None)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, attachment, gl.GL_TEXTURE_2D, texture.id, 0)
        return target, texture

    def bind(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._id)
        gl.glViewport(0, 0, *self.size)

    def clear(self) -> None:
        self.bind()
        gl.glClearColor(0, 0, 0, 0)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)

    def copy_to(self, other: "Framebuffer") -> None:
        """Copy the colours, merging samples or stretching, and leave `other` bound."""
        other.bind()
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._id)
        smoothing = gl.GL_NEAREST if self.size == other.size else gl.GL_LINEAR
        gl.glBlitFramebuffer(0, 0, *self.size, 0, 0, *other.size, gl.GL_COLOR_BUFFER_BIT, smoothing)

    def image(self) -> Image.Image:
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        self.bind()
        gl.glReadPixels(0, 0, *self.size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return Image.frombytes("RGB", self.size, pixels.data, "raw", "RGBX", 0, -1)  # Bottom row first.

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, gl.GLuint(self._id))
        for buffer in self._buffers:
            gl.glDeleteRenderbuffers(1, gl.GLuint(buffer))
