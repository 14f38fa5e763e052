"""A dialog that stays up while long work is done behind it."""

from collections.abc import Callable
from typing import Generic, TypeAlias, TypeVar

from castle_sim.errors import InputError
from castle_sim.viewer.background import Job
from castle_sim.viewer.ui.controls import Button
from castle_sim.viewer.ui.dialogs import Dialog, DialogHost
from castle_sim.viewer.ui.rows import Progress, Row

Result = TypeVar("Result")
Report: TypeAlias = Callable[
    [float | None, str], None
]  # Takes the share that is done, if known, and a remark.


class Waiting(Dialog, Generic[Result]):
    """It shows itself at once, and hands the result to `then`.

    If the work is cancelled or refused, the dialog that was up before comes back, with the reason.
    """

    def __init__(
        self, host: DialogHost, title: str, work: Callable[[Report], Result], then: Callable[[Result], object]
    ) -> None:
        super().__init__(title, "", (Button("Cancel", self._cancel, key="escape"),))
        self._host, self._then, self._before = host, then, host.dialog
        self._share: float | None = None
        self.job = Job(lambda: work(self._report))
        host.dialog = self

    def rows(self) -> list[Row]:
        return [] if self._share is None else [Progress(round(self._share, 2))]

    def tick(self) -> None:
        if not self.job.is_done:
            return
        self._host.dismiss()
        try:
            self._then(self.job.result())
        except InputError as error:
            if self._before is None:
                raise
            self._host.dialog, self._before.problem = self._before, str(error)

    def _report(self, share: float | None, remark: str) -> None:
        self._share, self.text = share, remark

    def _cancel(self) -> None:
        self.job.cancel()
        self._host.dialog = self._before
