"""What a report is made of. Every string is plain text, which each layout escapes in its own way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    from PIL.Image import Image

    from castle_sim.report.diagram import Diagram

CREDIT = "Made by castle-sim, an unofficial simulator of Japanese Castle, a game by S. Machin."

Subject = TypeVar("Subject")
Tone: TypeAlias = Literal["good", "caution", "bad", "unknown"]


class Paragraph(NamedTuple):
    """An aside is small print, and code is to be copied as it stands."""

    text: str
    style: Literal["plain", "aside", "warning", "code"] = "plain"


class Headline(NamedTuple):
    """The answer: one word in colour, and a sentence."""

    word: str
    tone: Tone
    text: str


class Statistic(NamedTuple):
    """A number as it is written, and its interval if it has one."""

    value: str
    interval: str = ""


class Bar(NamedTuple):
    """A bar of a chart, as a share of the longest, and a remark to follow it."""

    share: float
    remark: str = ""


TableCell: TypeAlias = str | int | Statistic | Bar
BLANK = Statistic("–")


class DataTable(NamedTuple):
    """Text is set to the left, and numbers to the right. A short row's last cell spans the rest."""

    headings: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    title: str = ""
    is_shaded: bool = False  # Each count is the darker for being a larger share of its row.

    @classmethod
    def of(
        cls,
        subjects: Iterable[Subject],
        columns: Mapping[str, Callable[[Subject], TableCell]],
        title: str = "",
    ) -> "DataTable":
        """A row for each subject. `columns` gives each heading, and how to find a subject's cell."""
        return cls(
            list(columns), [[cell(subject) for cell in columns.values()] for subject in subjects], title
        )

    @property
    def are_numbers(self) -> list[bool]:
        """For each column."""
        widest = max(self.rows, key=len, default=())
        missing = len(self.headings) - len(widest)
        return [isinstance(cell, int | Statistic) for cell in widest] + [True] * missing


Fact: TypeAlias = tuple[str, str | DataTable]  # A label, and what it labels.


class Facts(NamedTuple):
    rows: Sequence[Fact]

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> "Facts":
        """A label that repeats the one before it is left blank."""
        rows, last = [], ""
        for label, content in facts:
            rows.append(("" if label == last else label, content))
            last = label
        return cls(rows)


class Model3D(NamedTuple):
    """A GLB that a browser can turn, and play if it is animated. Lengths are in metres, with z up."""

    glb: bytes
    centre: Sequence[float]  # Of the sphere that the camera takes in, on the table.
    radius: float
    table_radius: float
    is_followed: bool = False  # Whether the camera travels with the table.
    duration_s: float = 0.0
    marked: Sequence[tuple[int, float]] = ()  # Cards that turn red, and when.


class Graphic(NamedTuple):
    """A picture, with a title above it, and a caption and a legend below."""

    picture: "Diagram | Image | bytes"  # Bytes are an SVG.
    description: str  # For a reader who cannot see it.
    title: str = ""
    caption: str = ""
    legend: Sequence[tuple[str, str]] = ()  # Labels, each with its colour.
    model: Model3D | None = None  # It takes the picture's place wherever a script can run.


class Gallery(NamedTuple):
    """Pictures side by side, in so many equal columns across the page, or else each at its own size."""

    graphics: Sequence[Graphic]
    columns: Literal[0, 1, 2, 3] = 0


class Chapter(NamedTuple):
    """Blocks under a heading. On paper they are kept on one page, if any page can hold them."""

    title: str
    blocks: "Sequence[Block]"
    subtitle: str = ""
    step: int | None = None  # Its number in a sequence of things to do.
    icons: Sequence[Graphic] = ()  # Small pictures beside the heading.
    starts_page: bool = False
    is_open: bool | None = None  # Unless this is None, a browser can fold it away.


Block: TypeAlias = Paragraph | Headline | DataTable | Facts | Gallery | Chapter


class Report(NamedTuple):
    title: str
    blocks: Iterable[Block]  # Read once by a layout, so a long report can draw its pictures as it goes.
    subtitle: str = ""
    size: str = ""  # Of what it is about, beside the title.
    icons: Sequence[Graphic] = ()  # Small pictures under the heading.
    footer: str = ""
    scenario: str = ""  # As YAML. A web page holds it, for castle-sim to open again.


def chapters(blocks_by_title: Mapping[str, Iterable[Block]]) -> list[Chapter]:
    """A chapter for each title that has any blocks."""
    return [Chapter(title, own) for title, blocks in blocks_by_title.items() if (own := list(blocks))]


def aside(*sentences: str) -> Paragraph:
    """Small print, of those sentences that are not empty."""
    return Paragraph(" ".join(filter(None, sentences)), "aside")


def warnings(texts: Iterable[str]) -> list[Paragraph]:
    return [Paragraph(text, "warning") for text in texts]


def between(ends: Iterable[float] | None, written: Callable[[float], str]) -> str:
    """An interval as "0.1 to 0.3", or nothing if there is none."""
    return " to ".join(map(written, ends or ()))


def listed(items: Iterable[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    *first, final = items
    return f"{', '.join(first)} {last} {final}" if first else final


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def printable(text: str, keep: str = "") -> str:
    """Users' text with a question mark for each control character, apart from those to `keep`."""
    keep += "\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"
    return "".join(letter if letter.isprintable() or letter in keep else "?" for letter in text)


def one_line(text: str, length: int = 100) -> str:
    """Users' text, made printable and short enough for a title."""
    return printable(text if len(text) <= length else text[: length - 1] + "…")
