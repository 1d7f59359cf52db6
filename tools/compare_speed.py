"""Measures the table in docs/performance.md, and fails if a row misses its target. Run nothing else meanwhile."""

import argparse
import re
import sys
from pathlib import Path

from peer import LlamaCpp, work_folder
from speed_table import machine, markdown, plot
from speed_table.results import Setup, Table
from speed_table.rows import ROWS, Row
from speed_table.sitting import Sitting


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {' '.join(row.name for row in ROWS)}")
    add = parser.add_argument
    add("--llama-cpp", type=Path, metavar="DIR", help="with llama-bench, llama-completion and llama-quantize built")
    add("--ik-llama-cpp", type=Path, metavar="DIR", help="with llama-bench and llama-sweep-bench built")
    add("--rows", default="", metavar="REGEX", help="only the rows whose names match")
    add("--tuned", action="store_true", help="also measure what tuning adds")
    add("--resume", action="store_true", help="keep the rows that the results already have")
    add("--report", action="store_true", help="measure nothing: only print and plot the results")
    add("--results", type=Path, metavar="FILE", help="JSON (default: beside the GGUF files, named after the CPU)")
    add("--plot", type=Path, metavar="FILE", help="SVG (default: beside the results)")
    add("--threads", type=int, default=2)
    add("--rounds", type=int, default=5)
    add("--rehearse", action="store_true", help="try the set-up with the 135M model and short work")
    options = parser.parse_args()
    if not options.report and not (options.llama_cpp and options.ik_llama_cpp):
        parser.error("--llama-cpp and --ik-llama-cpp must name the peers' trees, built for this CPU in build/")
    if min(options.threads, options.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")
    if options.plot and options.plot.suffix != ".svg":
        parser.error("--plot must name an .svg file")
    for path in (options.results, options.plot):
        if path and not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    try:
        options.rows = [row for row in ROWS if re.search(options.rows, row.name)]
    except re.error as problem:
        parser.error(f"--rows is not a regular expression: {problem}")
    if not options.rows:
        parser.error("--rows matches no row; --help lists their names")
    return options


def setup_here(options: argparse.Namespace) -> Setup:
    return Setup(machine.doctor()["CPU"], machine.has_avx512_vnni(), options.threads, options.rehearse)


def default_results(setup: Setup) -> Path:
    cpu = "-".join(re.findall(r"\w+", setup.cpu))
    return work_folder() / f"{'rehearsal' if setup.rehearsal else 'speed'}-{cpu}-t{setup.threads}.json"


def measure(sitting: Sitting, rows: list[Row], path: Path, resume: bool) -> list[Row]:
    """Gives the rows whose programs failed. They do not stop the others, which may have hours to run."""
    table = Table.read(path) if path.exists() else Table(sitting.setup)
    if table.setup != sitting.setup:
        sys.exit(f"{path} is for {table.setup}, but this is {sitting.setup}. Name another file with --results.")
    for row in rows:
        sitting.prepare(row)
    broken = []
    for row in rows:
        print(f"== {row.name}", file=sys.stderr)
        if not resume:
            table.results.pop(row.name, None)
        earlier = table.results.get(row.name)
        try:
            if earlier is None:
                table.results[row.name] = sitting.measure(row)
            elif sitting.tuned and row.tunable and not earlier.tuned:
                table.results[row.name] = sitting.add_tuning(row, earlier)
            print(markdown.line(markdown.cells(row, table.results[row.name], table.setup)), file=sys.stderr)
        except SystemExit as failure:
            print(failure, file=sys.stderr)
            broken.append(row)
        table.write(path)
    return broken


def main() -> int:
    options = parse_options()
    path = options.results or default_results(setup_here(options))
    broken = []
    if not options.report:
        llama_cpp, ik = LlamaCpp(options.llama_cpp.resolve()), LlamaCpp(options.ik_llama_cpp.resolve())
        sitting = Sitting(setup_here(options), llama_cpp, ik, options.rounds, options.tuned)
        broken = measure(sitting, options.rows, path, options.resume)
    table = Table.read(path)
    if table.results:
        print(markdown.render(table))
    plot.draw(table, options.plot or path.with_suffix(".svg"))
    print(f"The results are in {path}.", file=sys.stderr)
    if failed := [row.name for row in options.rows if row in broken or not table.holds(row)]:
        print(f"Missed or not measured: {', '.join(failed)}.", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
