"""The summary of a batch, as a program or a notebook gets it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from castle_sim.batch.report.notebook import summary_html
from castle_sim.batch.stats.findings import BatchFindings, analyse
from castle_sim.batch.storage.batch_folder import MANIFEST, Manifest
from castle_sim.batch.storage.tally import Tally, read_tallies


@dataclass(frozen=True)
class BatchSummary(BatchFindings):
    """What a batch found. Field names are the keys of summary.json."""

    def _repr_html_(self) -> str:
        return str(summary_html(self))


def read_batch(folder: str | os.PathLike[str]) -> BatchSummary:
    """The summary of a batch's folder, finished or not. Nothing is run or written."""
    manifest = Manifest.read(Path(folder) / MANIFEST)
    return summarise(Path(folder), manifest, read_tallies(Path(folder), manifest))


def summarise(folder: Path, manifest: Manifest, tallies: Sequence[Tally]) -> BatchSummary:
    return BatchSummary(**vars(analyse(folder, manifest, tallies)))
