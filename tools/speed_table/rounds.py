"""Programs take turns, since machines drift."""

import sys
from collections.abc import Callable, Mapping
from statistics import median

Trial = Callable[[], float]

# One run on a shared machine is off by about this much, so it cannot tell closer rivals apart.
NOISE = 0.15


def alternate(trials: Mapping[str, Trial], rounds: int) -> dict[str, list[float]]:
    figures: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, trial in trials.items():
            figures[name].append(trial())
            print(f"  {name}: {figures[name][-1]:.4g}", file=sys.stderr, flush=True)
    return figures


def first_pass(
    trials: Mapping[str, Trial], run_offs: int, lower_is_better: bool = False
) -> tuple[str, dict[str, list[float]]]:
    """The winner, and everyone's figures. All run once, and those near the best run again."""
    best = min if lower_is_better else max
    figures = alternate(trials, 1)
    leading = best(runs[0] for runs in figures.values())
    close = {name: trial for name, trial in trials.items() if abs(figures[name][0] / leading - 1) <= NOISE}
    if len(close) > 1:
        for name, runs in alternate(close, run_offs).items():
            figures[name] += runs
    return best(close, key=lambda name: median(figures[name])), figures
