"""Writing frames as PNG, GIF or MP4."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from castle_sim.cancelling import stop_if_cancelled
from castle_sim.errors import InputError, choices_hint, import_extra
from castle_sim.files import require_writable, writing

MOST_GIF_PIXELS = 200_000_000  # Over all frames, since a GIF is put together in memory.
PALETTE_FRAMES = 8
UNSEEN_CHANGE = 6  # Of 255. A GIF's pixel keeps its colour until it is this wrong, to keep the file small.
DITHER = np.array([[0, 3], [4, 1]], np.int16) - 2  # Added in tiles, to hide the bands in smooth shading.


@dataclass(frozen=True)
class MediaFormat:
    """A kind of file, with the size and frame rate that suit it."""

    suffix: str
    size: tuple[int, int]
    fps: float
    _encode: Callable[[Iterator[Image.Image], Path, tuple[int, int], float], None]

    @property
    def is_film(self) -> bool:
        return self.suffix != ".png"

    def exact_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """H.264 needs even sides."""
        return (size[0] + size[0] % 2, size[1] + size[1] % 2) if self.suffix == ".mp4" else size

    def exact_fps(self, fps: float) -> float:
        """A GIF's frame lasts a whole number of hundredths of a second, and at least two."""
        return 100 / max(round(100 / fps), 2) if self.suffix == ".gif" else fps

    def require_room(self, size: tuple[int, int], frames: int) -> None:
        if self.suffix == ".gif" and frames > (most := MOST_GIF_PIXELS // (size[0] * size[1])):
            raise InputError(
                f"A GIF of this size may have {most:,} frames, and this one would have {frames:,}: "
                "choose a part with --start and --end, raise --speed, or write an MP4."
            )

    def write(self, frames: Iterator[Image.Image], path: Path, size: tuple[int, int], fps: float) -> None:
        with writing(path) as scratch:
            self._encode(frames, scratch, size, fps)
            stop_if_cancelled()


def format_of(path: Path) -> MediaFormat:
    """The format that a name asks for. Refuses at once a file that could not be written."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"{path}: the name must end in the kind of file to make. {choices_hint(suffix, FORMATS)}"
        )
    require_writable(path)
    if suffix == ".mp4":
        _ffmpeg()
    return FORMATS[suffix]


def _ffmpeg() -> str:
    try:
        return str(import_extra("imageio_ffmpeg", "video", "Writing an MP4").get_ffmpeg_exe())
    except RuntimeError as error:
        raise InputError(
            "Writing an MP4 needs ffmpeg, and none was found. Install it, or write a GIF."
        ) from error


def _png(frames: Iterator[Image.Image], path: Path, size: tuple[int, int], fps: float) -> None:
    for frame in frames:
        frame.save(path, "PNG")


def _gif(frames: Iterator[Image.Image], path: Path, size: tuple[int, int], fps: float) -> None:
    """One palette for the whole film, and a fixed dither, so that nothing flickers."""
    pictures = [np.asarray(frame) for frame in frames]
    palette = _palette(
        [pictures[index] for index in np.linspace(0, len(pictures) - 1, PALETTE_FRAMES, dtype=int)]
    )
    dither = np.tile(DITHER, (size[1], size[0]))[: size[1], : size[0], None]
    shown, indexed = pictures[0], []
    for picture in pictures:
        stop_if_cancelled()
        red, green, blue = (np.abs(picture.astype(np.int16) - shown) > UNSEEN_CHANGE).transpose(2, 0, 1)
        shown = np.where((red | green | blue)[..., None], picture, shown)
        dithered = Image.fromarray((shown + dither).clip(0, 255).astype(np.uint8))
        indexed.append(dithered.quantize(palette=palette, dither=Image.Dither.NONE))
    indexed[0].save(path, "GIF", save_all=True, append_images=indexed[1:], duration=round(1000 / fps), loop=0)


def _palette(pictures: list[np.ndarray]) -> Image.Image:
    """Half for the commonest colours, to keep shading smooth, and half for the cards' rare ones."""
    sample = Image.fromarray(np.concatenate(pictures)[::3, ::3])
    common, rare = sample.quantize(110), sample.quantize(144, Image.Quantize.MAXCOVERAGE, kmeans=2)
    common.putpalette([*(common.getpalette() or ()), *(rare.getpalette() or ())])
    return common


def _mp4(frames: Iterator[Image.Image], path: Path, size: tuple[int, int], fps: float) -> None:
    """imageio-ffmpeg's own writer is not used, because it does not say when ffmpeg fails."""
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
    film = "-c:v h264 -pix_fmt yuv420p -crf 18 -movflags +faststart"
    # Absolute, so that ffmpeg cannot read the name as an option or an address.
    command = [_ffmpeg(), *f"-y -v error -xerror {source} {film}".split(), str(path.absolute())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin is not None
        for frame in frames:
            try:
                ffmpeg.stdin.write(frame.tobytes())
            except OSError:  # It has stopped, and says why.
                break
        complaints = ffmpeg.communicate()[1].decode(errors="replace").splitlines()
    if ffmpeg.returncode:
        cause = complaints[0].rpartition(": ")[2].rstrip(".") if complaints else f"status {ffmpeg.returncode}"
        raise OSError(f"ffmpeg failed: {cause}")


FORMATS = {
    form.suffix: form
    for form in (
        MediaFormat(".png", (1280, 960), 1, _png),
        MediaFormat(".gif", (640, 480), 25, _gif),
        MediaFormat(".mp4", (1280, 720), 30, _mp4),
    )
}
