"""What a column holds, going by its name."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from castle_sim.records.channels import SEED_VERTICAL, other_quantity, unit_in_label


class ColumnKind(Enum):
    TIME = auto()
    ACCELERATION = auto()
    AXIS = auto()  # Named only by a direction, such as x or NS.
    GRAVITY = auto()
    OTHER = auto()  # Known to be something else.
    UNKNOWN = auto()


_TIME = re.compile(
    r"\b(?:\w*time|timestamps?|elapsed|zeit|temps|tiempo|tempo|tijd|tid|czas|čas|время)\b|時間|時刻|时间"
    r"|^(?:t|ts|s|secs?|seconds?|ms|millis|milliseconds|micros|nanos)\b"
)
_TIME_UNITS = (
    (1e-9, r"ns|nsec|nanos|nanoseconds?"),
    (1e-6, r"us|µs|usec|micros|microseconds?"),
    (1e-3, r"ms|msec|millis|milliseconds?"),
    (60.0, r"min|minutes?"),
    (1.0, r"s|secs?|seconds?"),
)
_ACCELERATION = re.compile(
    r"\b(?:acc(?!ura|um|ount)|acel|beschl|versnel|ускор|g ?f(?:orce)? ?[xyz]?\b|ag?\b|a[xyz]\b)|加速度"
)
_OTHER = re.compile(
    r"\b(?:abs\w*|betrag|magnitude|norm|resultant|gyr\w*|rot\w*|angular|angle|mag|magnet\w*|compass|rad|deg"
    r"|pressure|temp|temperature|lat|latitude|lon|longitude|altitude|yaw|pitch|roll|azimuth|accuracy"
    r"|index|no|n|id|sample|row|date|period|frequency|hz|[wb] ?[xyz]|tg ?f|a ?t)\b"
)
_DEVICE_AXIS = re.compile(
    r"\b(?:a|f|g|gf|gforce|\w*acc|\w*accel|\w*acceleration|gravity)?([xyz])\b|(?<=度)([xyz])\b"
)
_VERTICAL = re.compile(rf"\b(?:u ?d|up|vert|vertical|{SEED_VERTICAL})\b|上下")
_HORIZONTAL = re.compile(
    r"\b(?:n ?s|e ?w|north|east|horizontal|h ?[12]|[bhe][hnlg][en123](?:\d\d)?|[ns]\d\d ?[ew])\b|南北|東西"
)
# Another script, or what a wrong encoding makes of one. A lone accent, as in Düzce, is neither.
_UNREADABLE = re.compile(r"[^\0-\x7f]{2}|[\u2e80-\uffff]")

# What the names of one sensor's components may differ by.
_COMPONENT_WORDS = re.compile(
    r"\b(?:[a-z]{1,2}|ac+el\w*|acc|[bhe][hnlg][en]|north|south|east|west|horiz\w*|long\w*|trans?v?\w*"
    r"|lat\w*|radial|tangential|normal|parallel|fore|aft|forward|side\w*|nor[dt]e?|s[uü][dr]|o[eu]?e?ste?|este?)\b"
    r"|\b(?:along|across|surge|sway|heave|front|back|left|right|first|second|third|comp\w*|chan\w*)\b|南北|東西"
)
# Where a sensor may be. Names that differ in any other way, such as "strike" and "dip", are of components.
_PLACES = re.compile(
    "table|model|base|top|bottom|roof|floor|stor[e]?y|level|deck|ground|input|output|sensor|specimen|tower"
    "|upper|lower|middle|frame|structure|building|platform|drive|reference|response|castle|phone"
)


def are_of_several_sensors(columns: "list[Column]") -> bool:
    sensors = {column.sensor for column in columns} - {""}
    return len(sensors) > 1 and any(_PLACES.search(sensor) for sensor in sensors)


@dataclass(frozen=True)
class Column:
    """One column of a table, from 0, and what its name says."""

    index: int
    label: str = ""
    kind: ColumnKind = ColumnKind.UNKNOWN
    axis: str | None = None  # x, y or z of a device; or "horizontal" or "vertical".
    unit: str | None = None
    family: str = ""  # The name without its axis, which the columns of one sensor share.
    role: str | None = None  # The axis that the user gave it.

    @classmethod
    def named(cls, index: int, label: str) -> "Column":
        words = _words(label)
        axis, unit = _axis(words), unit_in_label(label)
        return cls(index, label, _kind(label, words, axis, unit), axis, unit, re.sub(r"[xyz]\b", "", words))

    @property
    def seconds_per_unit(self) -> float | None:
        """For a time column whose name gives its unit."""
        words = _words(self.label)
        return next((size for size, names in _TIME_UNITS if re.search(rf"\b(?:{names})\b", words)), None)

    @property
    def sensor(self) -> str:
        """What is left of the name without its quantity, direction and unit, such as "table"."""
        name = _bare_name(self.label)
        return "".join(_COMPONENT_WORDS.sub("", re.sub(r"\d", " ", name)).split())

    @property
    def is_unreadable(self) -> bool:
        """Whether its name may say anything, "velocity" included."""
        return self.kind is ColumnKind.UNKNOWN and _UNREADABLE.search(self.label) is not None

    @property
    def title(self) -> str:
        return self.label or f"column {self.index + 1}"


def columns_named(labels: list[str]) -> list[Column]:
    """Alone, N, E, U, L, T and V could be anything. Together they are directions."""
    columns = [Column.named(index, label) for index, label in enumerate(labels)]
    letters = {_bare_name(column.label): column for column in columns if not other_quantity(column.label)}
    axes = {"n": "horizontal", "e": "horizontal"} if {"n", "e"} <= letters.keys() else {}
    times = sum(column.kind is ColumnKind.TIME for column in columns if column is not letters.get("t"))
    if {"l", "t"} <= letters.keys() and (times or letters["t"].index):  # A first column T is the time.
        axes = {"l": "horizontal", "t": "horizontal"}
    found = [column.axis for column in columns]
    if (axes or found.count("horizontal") == 2) and not {"z", "vertical"} & set(found):
        axes["u" if "u" in letters else "v"] = "vertical"
    for letter, axis in axes.items():
        column = letters.get(letter)
        if column and (column.unit or not re.search(r"[(\[]", column.label)):  # V (volts) is no direction.
            kind = ColumnKind.ACCELERATION if column.unit else ColumnKind.AXIS
            columns[column.index] = replace(column, kind=kind, axis=axis)
    return columns


def direction_in(name: str) -> str:
    """The direction in the name of a sheet or a file, such as "ns" or "z". Empty if there is none."""
    words = _words(name)
    match = _HORIZONTAL.search(words)
    return match[0] if match and _axis(words) == "horizontal" else _axis(words) or ""


def _bare_name(label: str) -> str:
    return _words(re.split(r"[(\[]", label)[0])


def _words(label: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _axis(words: str) -> str | None:
    if match := _DEVICE_AXIS.search(words):
        return match[1] or match[2]
    return "vertical" if _VERTICAL.search(words) else "horizontal" if _HORIZONTAL.search(words) else None


def _kind(label: str, words: str, axis: str | None, unit: str | None) -> ColumnKind:
    accelerates = bool(unit or _ACCELERATION.search(words))
    if _TIME.search(words) and not unit and not (accelerates and re.search("history|series", words)):
        return ColumnKind.TIME
    if re.search(r"\bgravity ?[xyz]\b|\b[xyz] gravity\b", words) and not re.search("includ|with", words):
        return ColumnKind.GRAVITY
    if accelerates:
        words = re.sub(r"\b(?:lat|lon)\b", "", words)  # Lateral and longitudinal, not a place on the globe.
    if other_quantity(label) or (_OTHER.search(words) and axis != "horizontal"):
        return ColumnKind.OTHER
    if re.search(r"\b(?:g ?f)?total\b", words) and not axis:
        return ColumnKind.OTHER
    return ColumnKind.ACCELERATION if accelerates else ColumnKind.AXIS if axis else ColumnKind.UNKNOWN
