"""The frames of a builder's last courses, from which a fall in building is explained."""

from typing import NamedTuple

from castle_sim.cards.poses import Poses

COURSES_KEPT = 12  # While nothing has fallen. Rigid cards take a few courses to show that they are falling.
MOST_POSES = 50_000  # Frames times cards. Past this, only the last frame is added to what is kept.


class Course(NamedTuple):
    """From the moment at which some cards were let go, until more were placed."""

    start: Poses  # Of every card so far.
    stretches: list[Poses]  # Each is (frames, cards).

    @property
    def end(self) -> Poses:
        return self.stretches[-1][-1] if self.stretches else self.start


class Trail:
    """Courses in building order."""

    def __init__(self) -> None:
        self.courses: list[Course] = []
        self._poses = 0

    @property
    def is_long(self) -> bool:
        return len(self.courses) >= 2 * COURSES_KEPT or self._poses > MOST_POSES / 2

    def shorten(self) -> None:
        """Forget the older courses. Only for a table on which nothing has fallen."""
        del self.courses[: -(1 if self._poses > MOST_POSES / 2 else COURSES_KEPT)]
        self._poses = sum(_size(frames) for course in self.courses for frames in course.stretches)

    def begin(self, poses: Poses) -> None:
        self.courses.append(Course(poses, []))

    def add(self, frames: Poses) -> None:
        if not self.courses or len(self.courses[-1].start) != frames.position.shape[1]:
            self.begin(frames[0])  # Cards were adopted, and not placed.
        stretches = self.courses[-1].stretches
        if self._poses > MOST_POSES:
            stretches[max(len(stretches) - 1, 0) :] = [frames[-1:]]
        else:
            stretches.append(frames)
            self._poses += _size(frames)


def _size(frames: Poses) -> int:
    return frames.position[..., 0].size
