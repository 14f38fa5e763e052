"""Values in the header of an agency's format, found by their labels and not by their line numbers."""

import re
from dataclasses import dataclass

from castle_sim.records.text import NUMBER, Text, TextLine, quoted, to_number


@dataclass(frozen=True)
class Header:
    text: Text
    format: str
    lines: list[TextLine]

    @classmethod
    def of(cls, text: Text, format: str) -> "Header":
        return cls(text, format, text.head())

    def find(self, label: str) -> TextLine | None:
        """What follows `label` on the first line that starts with it, whatever the spaces and letter case."""
        words = r"\s*".join(map(re.escape, label.split()))
        pattern = re.compile(rf"[\s#\"]*{words}(?:[^:]{{0,40}}:|(?<!\w)|(?!\w))", re.I)
        for line in self.lines:
            if match := pattern.match(line.text):
                return TextLine(line.number, line.text[match.end() :].strip(' \t,;"'))
        return None

    def value(self, label: str) -> str:
        """Empty if there is no such line."""
        return line.text if (line := self.find(label)) else ""

    def required(self, label: str) -> TextLine:
        if line := self.find(label):
            return line
        problem = f"the {self.format} header is cut short or damaged: it has no {label!r} line."
        raise self.text.error(problem, self.lines[-1].number if self.lines else None)

    def fields(self, label: str, pattern: str) -> tuple[str, ...]:
        line = self.required(label)
        if match := re.match(pattern, line.text, re.I):
            return match.groups()
        raise self.text.error(f"cannot read {quoted(line.text)} as the value of {label!r}.", line.number)

    def numbers(self, label: str, pattern: str = rf"[\s/]*({NUMBER})") -> list[float]:
        """Each is above 0."""
        numbers = [to_number(field) or 0.0 for field in self.fields(label, pattern)]
        if min(numbers) < 1e-9:
            raise self.text.error(f"{label!r} must be above 0.", self.required(label).number)
        return numbers

    def number(self, label: str) -> float:
        return self.numbers(label)[0]

    def search(self, pattern: str) -> re.Match[str] | None:
        """The first match on any line."""
        return next(filter(None, (re.search(pattern, line.text, re.I) for line in self.lines)), None)


def sections(text: Text, format: str, title: re.Pattern[str]) -> list[Header]:
    """For a file of several channels: the lines from each that matches `title` down to the next."""
    starts = [line.number for line in text.after(0) if title.match(line.text)]
    ends = [*starts[1:], len(text.lines) + 1]
    return [Header(text, format, text.head(start - 1, end)) for start, end in zip(starts, ends, strict=False)]
