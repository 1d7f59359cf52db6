"""The measured figures, their verdicts, and the file in which they accumulate."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median

from speed_table.rows import FULL, READING_ORDER, REHEARSAL, Kind, Lengths, Row


@dataclass(frozen=True)
class Setup:
    """What all the rows of one table have in common."""

    cpu: str
    vnni: bool
    threads: int
    rehearsal: bool

    @property
    def lengths(self) -> Lengths:
        return REHEARSAL if self.rehearsal else FULL


@dataclass
class Result:
    """The lists have one figure for each round."""

    lungo: list[float]
    baseline: list[float]
    baseline_name: str
    first_pass: dict[str, list[float]] = field(default_factory=dict)
    bandwidth: list[float] = field(default_factory=list)
    sustained: list[float] = field(default_factory=list)
    step_bytes: int = 0
    tuned: list[float] = field(default_factory=list)
    untuned: list[float] = field(default_factory=list)
    note: str = ""
    date: str = ""
    versions: dict[str, str] = field(default_factory=dict)

    def ratios(self) -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.lungo, self.baseline, strict=True)]

    def tuning_gains(self) -> list[float]:
        return [tuned / untuned for tuned, untuned in zip(self.tuned, self.untuned, strict=True)]

    def share(self, of_sustained: bool = False) -> float:
        """Of the read bandwidth, for a decode row. Targets are held against the best pass."""
        reads = self.sustained if of_sustained else self.bandwidth
        return median(rate * self.step_bytes / read for rate, read in zip(self.lungo, reads, strict=True))

    def meets(self, row: Row, vnni: bool) -> bool:
        target = row.target(vnni)
        if target is None:
            return True
        # A limit on memory holds for every run, whereas times are noisy.
        ratio = max(self.ratios()) if row.kind is Kind.MEMORY else median(self.ratios())
        if row.lower_is_better:
            return ratio <= target
        return ratio >= target and (row.share_target is None or self.share() >= row.share_target)


@dataclass
class Table:
    setup: Setup
    results: dict[str, Result] = field(default_factory=dict)

    @staticmethod
    def read(path: Path) -> "Table":
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            return Table(Setup(**stored["setup"]), {name: Result(**row) for name, row in stored["results"].items()})
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as problem:
            sys.exit(f"Cannot read results from {path} ({problem}). Name another file with --results.")

    def write(self, path: Path) -> None:
        """A kill at any moment leaves the old file or the new."""
        partial = path.with_name(path.name + ".partial")
        partial.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")
        partial.replace(path)

    def measured(self) -> list[tuple[Row, Result]]:
        return [(row, self.results[row.name]) for row in READING_ORDER if row.name in self.results]

    def holds(self, row: Row) -> bool:
        return row.name in self.results and self.results[row.name].meets(row, self.setup.vnni)
