"""Things to draw into, other than the window."""

import ctypes

import numpy as np
from PIL import Image
from pyglet import gl

from castle_sim.viewer.drawing.objects import Texture, new


def limit(name: int) -> int:
    """One of the driver's integer limits."""
    value = gl.GLint()
    gl.glGetIntegerv(name, ctypes.byref(value))
    return value.value


class Target:
    """A framebuffer. Number 0 is the window."""

    def __init__(self, size: tuple[int, int], number: int | None = None) -> None:
        self.size = size
        self._id = new(gl.glGenFramebuffers) if number is None else number
        self._buffers: list[int] = []

    @classmethod
    def picture(cls, size: tuple[int, int], samples: int = 0) -> "Target":
        """Colour and depth. Where the driver refuses the samples, it has none."""
        target = cls(size)
        target.bind()
        for form, attachment in (
            (gl.GL_RGBA8, gl.GL_COLOR_ATTACHMENT0),
            (gl.GL_DEPTH_COMPONENT24, gl.GL_DEPTH_ATTACHMENT),
        ):
            target._buffers.append(buffer := new(gl.glGenRenderbuffers))
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, buffer)
            gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, form, *size)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, buffer)
        is_complete = gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) == gl.GL_FRAMEBUFFER_COMPLETE
        if samples and not is_complete:
            target.delete()
            return cls.picture(size)
        return target

    @classmethod
    def of_texture(cls, side: int, is_depth: bool) -> tuple["Target", Texture]:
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

    def copy_to(self, other: "Target") -> None:
        """Copy the colours, merging samples or stretching, and leave `other` bound."""
        other.bind()
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._id)
        smoothing = gl.GL_NEAREST if self.size == other.size else gl.GL_LINEAR
        gl.glBlitFramebuffer(0, 0, *self.size, 0, 0, *other.size, gl.GL_COLOR_BUFFER_BIT, smoothing)

    def image(self) -> Image.Image:
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        self.bind()
        gl.glReadPixels(0, 0, *self.size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return Image.fromarray(pixels[::-1, :, :3].copy())

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, gl.GLuint(self._id))
        for buffer in self._buffers:
            gl.glDeleteRenderbuffers(1, gl.GLuint(buffer))
