"""The table as Markdown."""

from collections.abc import Iterable
from statistics import median

from speed_table.results import Result, Setup, Table
from speed_table.rows import READING_ORDER, Kind, Row

HEADINGS = ["Work", "SmolLM2", "Lungo", "Against", "Ratio (range)", "Of best (sustained) read", "Target", "Verdict"]


def figure(row: Row, values: list[float]) -> str:
    if row.kind is Kind.MEMORY:
        return f"{max(values):,.0f} MB"
    if row.kind in (Kind.LAUNCH, Kind.TRIMMED_LAUNCH):
        return f"{median(values):.2f} s"
    return f"{median(values):.1f}"


def spread(ratios: list[float]) -> str:
    return f"**{median(ratios):.2f}** ({min(ratios):.2f} to {max(ratios):.2f})"


def cells(row: Row, result: Result, setup: Setup) -> list[str]:
    target = row.target(setup.vnni)
    goal, verdict = "none", ""
    if target is not None:
        goal = f"{'≤' if row.lower_is_better else '≥'} {target:g}"
        goal += f" and {row.share_target:.0%}" if row.share_target else ""
        verdict = "met" if result.meets(row, setup.vnni) else "**missed**"
    return [
        row.work(setup.lengths) + (f" ({result.note})" if result.note else ""),
        f"{row.size} {row.weights}",
        figure(row, result.lungo),
        f"{figure(row, result.baseline)}, {result.baseline_name}",
        spread(result.ratios()),
        f"{result.share():.1%} ({result.share(of_sustained=True):.0%})" if result.bandwidth else "",
        goal,
        verdict,
    ]


def line(columns: Iterable[str]) -> str:
    return "| " + " | ".join(columns) + " |"


def caption(table: Table) -> str:
    setup, results = table.setup, [result for _, result in table.measured()]
    column = "with AVX-512 VNNI" if setup.vnni else "with AVX2 only"
    sentences = ["A rehearsal: every row ran the 135M model, so the figures mean nothing."] if setup.rehearsal else []
    sentences.append(f"{setup.cpu}, {setup.threads} threads, against the targets for a CPU {column}.")
    if reads := [read / 1e9 for result in results for read in result.bandwidth]:
        sentences.append(f"It read memory at {min(reads):.1f} to {max(reads):.1f} GB/s.")
    dates = sorted({result.date for result in results})
    programs = dict.fromkeys(name for result in results for name in result.versions)
    versions = [f"{name} {' and '.join(sorted({r.versions[name] for r in results}))}" for name in programs]
    sentences.append(f"Measured on {' and '.join(dates)} with {', '.join(versions)}. Speeds are in tokens/s.")
    return "\n".join(sentences)


def render(table: Table) -> str:
    measured = table.measured()
    tuned = any(result.tuned for _, result in measured)
    headings = [*HEADINGS, "Tuned ÷ untuned"] if tuned else HEADINGS
    lines = [caption(table), "", line(headings), "|" + "---|" * len(headings)]
    for row, result in measured:
        gain = spread(result.tuning_gains()) if result.tuned else ""
        lines.append(line(cells(row, result, table.setup) + ([gain] if tuned else [])))
    if missing := [row.name for row in READING_ORDER if row.name not in table.results]:
        lines += ["", f"Not measured: {', '.join(missing)}."]
    return "\n".join(lines)
