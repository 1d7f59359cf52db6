"""Measures rows with the programs and settings of one run of the command."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from peer import LlamaCpp
from speed_table import machine, peers, process, speculation, throughput
from speed_table.lungo import Work
from speed_table.results import Result, Setup
from speed_table.rows import Kind, Row

SMALLEST_SIZE = "135M"


@dataclass(frozen=True)
class Sitting:
    setup: Setup
    llama_cpp: LlamaCpp
    ik: LlamaCpp
    rounds: int
    tuned: bool

    def prepare(self, row: Row) -> None:
        """Finds out what is missing now, and not hours in."""
        if row.kind in (Kind.LAUNCH, Kind.TRIMMED_LAUNCH):
            self.llama_cpp.program("llama-completion")
        if row.kind is Kind.PREFILL and row.deep:
            self.ik.program("llama-sweep-bench")
        self.model(row)

    def measure(self, row: Row) -> Result:
        versions = {"Lungo": machine.lungo_version(), "Java": machine.doctor()["Java"], **self.peer_versions}
        return replace(self.figures(row), date=date.today().isoformat(), versions=versions)

    def add_tuning(self, row: Row, earlier: Result) -> Result:
        return throughput.with_tuning(earlier, self.work(row), self.rounds)

    def figures(self, row: Row) -> Result:
        model, threads, lengths = self.model(row), self.setup.threads, self.setup.lengths
        match row.kind:
            case Kind.PREFILL | Kind.DECODE:
                return throughput.against_peer(self.work(row), self.llama_cpp, self.ik, self.rounds, self.tuned)
            case Kind.FOUR_REQUESTS:
                return throughput.against_one_request(self.work(row), self.rounds, self.tuned)
            case Kind.REWRITE:
                return speculation.rewrite(model, threads, lengths.reply, self.rounds)
            case Kind.FREE_PROSE:
                return speculation.free_prose(model, threads, lengths.reply, self.rounds)
            case Kind.LAUNCH:
                return process.launch(model, threads, self.rounds, self.llama_cpp, process.DEFAULT_SETTINGS)
            case Kind.TRIMMED_LAUNCH:
                return process.launch(model, threads, self.rounds, self.llama_cpp, process.TRIMMED_SETTINGS)
            case Kind.MEMORY:
                return process.memory(model, threads, lengths.decode, self.rounds)

    def model(self, row: Row) -> Path:
        return self.llama_cpp.gguf(SMALLEST_SIZE if self.setup.rehearsal else row.size, row.weights).resolve()

    def work(self, row: Row) -> Work:
        lengths = self.setup.lengths
        return Work(
            self.model(row),
            self.setup.threads,
            prompt=lengths.prompt if row.kind is Kind.PREFILL else 0,
            generated=0 if row.kind is Kind.PREFILL else lengths.decode,
            depth=lengths.depth if row.deep else 0,
            parallel=4 if row.kind is Kind.FOUR_REQUESTS else 1,
            repeats=row.repeats,
        )

    @cached_property
    def peer_versions(self) -> dict[str, str]:
        model = self.llama_cpp.gguf(SMALLEST_SIZE, "Q8_0")
        return {"llama.cpp": peers.version(self.llama_cpp, model), "ik_llama.cpp": peers.version(self.ik, model)}
