"""Times two MPI ranks against one process, and what checking costs. Exits 1 on a miss."""

import argparse
import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from peer import LUNGO, run

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LARGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TWO_RANKS = ("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", "2")
PREFILL = (SMALL, "--quantize", "q8_0", "-p", "8192", "-n", "0", "-r", "1", "-t", "1")
DECODE = (LARGE, "--quantize", "q8_0", "-p", "0", "-n", "64", "-r", "5")
SMALL_DECODE = (SMALL, "--quantize", "q8_0", "-p", "0", "-n", "256", "-r", "4", "-t", "1", "--tp", "2")

Launcher = tuple[str, ...]


def speed(launcher: Launcher, *flags: str) -> float:
    figures = json.loads(run(*launcher, LUNGO, "bench", *flags, "--json"))
    return float(figures["prefill_tokens_per_second"] or figures["decode_tokens_per_second"])


def prefill() -> dict[str, float]:
    alone = speed((), *PREFILL)
    together = speed(TWO_RANKS, *PREFILL, "--cp", "2")
    return {"ratio": together / alone, "two ranks": together, "one": alone}


def decode() -> dict[str, float]:
    alone = speed((), *DECODE, "-t", "2")
    together = speed(TWO_RANKS, *DECODE, "-t", "1", "--tp", "2")
    return {"ratio": together / alone, "two ranks": together, "two threads": alone}


def check_and_step_micros(level: str) -> tuple[float, float]:
    """The median time in a step's check, on the rank where that is longer, and of a whole step."""
    with TemporaryDirectory() as folder:
        speed(TWO_RANKS, *SMALL_DECODE, "--check", level, "--profile", f"{folder}/run.json")
        ranks = [json.loads(file.read_text())["traceEvents"] for file in Path(folder).glob("run.rank*.json")]

    def micros(events: list[dict[str, Any]], category: str, name: str) -> float:
        return float(median(e["dur"] for e in events if e.get("cat") == category and e["name"].startswith(name)))

    return (
        max(micros(events, "cpu_op", "check_step") for events in ranks),
        min(micros(events, "user_annotation", "ProfilerStep") for events in ranks),
    )


def checking() -> dict[str, float]:
    """Two launches can differ by a quarter, so the verdict rests on the check's own time within a step."""
    (unchecked, _), (checked, whole) = (check_and_step_micros(level) for level in ("off", "step"))
    off, step, strict = (speed(TWO_RANKS, *SMALL_DECODE, "--check", level) for level in ("off", "step", "strict"))
    return {
        "ratio": 1 - (checked - unchecked) / whole,
        "µs added": checked - unchecked,
        "whole runs: step, over off": step / off,
        "strict, over off": strict / off,
    }


def main() -> None:
    rows = {"prefill": (prefill, 1.8), "decode": (decode, 0.85), "checking": (checking, 0.98)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    arguments = parser.parse_args()
    missed = False
    for name in arguments.rows:
        measure, target = rows[name]
        rounds = [measure() for _ in range(arguments.rounds)]
        ratios = [each["ratio"] for each in rounds]
        figures = ", ".join(f"{key} {median(each[key] for each in rounds):.3f}" for key in rounds[0])
        verdict = "met" if median(ratios) >= target else "MISSED"
        print(
            f"{name}: {figures}; ratios {min(ratios):.2f} to {max(ratios):.2f}; target {target} {verdict}", flush=True
        )
        missed |= verdict != "met"
    sys.exit(missed)


if __name__ == "__main__":
    main()
