"""The rows that have a peer, as a picture."""

from pathlib import Path
from statistics import median

from matplotlib import rc_context
from matplotlib.figure import Figure

from speed_table.results import Table

# Middle tones on no background, which read on a light page and on a dark one.
INK, MET, MISSED = "#78818b", "#2f86d6", "#d9662b"


def draw(table: Table, path: Path) -> None:
    """Draws nothing until a row with a peer has been measured."""
    setup = table.setup
    measured = [(row, result) for row, result in table.measured() if row.against_peer]
    if not measured:
        return
    with rc_context({"font.size": 10, "text.color": INK, "svg.fonttype": "none", "svg.hashsalt": "lungo"}):
        figure = Figure(figsize=(9, 1.3 + 0.3 * len(measured)), layout="constrained")
        axes = figure.subplots()
        for y, (row, result) in enumerate(measured):
            ratios, target = result.ratios(), row.target(setup.vnni) or 1
            colour = MET if table.holds(row) else MISSED
            axes.plot([min(ratios), max(ratios)], [y, y], color=colour, linewidth=2, alpha=0.6)
            axes.plot(median(ratios), y, "o", color=colour)
            axes.plot(target, y, "|", color=INK, markersize=13, markeredgewidth=2)
            label = f"{median(ratios):.2f}×"
            label += f", {result.share():.0%} of bandwidth" if row.share_target else ""
            label += "" if table.holds(row) else ", missed"
            axes.text(1.02, y, label, transform=axes.get_yaxis_transform(), va="center", color=colour)
        axes.axvline(1, color=INK, linewidth=0.8, linestyle=":")
        names = [f"{row.work(setup.lengths)}, {row.size} {row.weights}" for row, _ in measured]
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.set_xlabel("Lungo's speed ÷ the faster peer's\ndot: median, line: range, bar: target", color=INK)
        axes.tick_params(colors=INK, left=False)
        axes.spines[["left", "top", "right"]].set_visible(False)
        axes.spines["bottom"].set_color(INK)
        figure.suptitle(f"{'Rehearsal' if setup.rehearsal else 'SmolLM2'} on {setup.cpu}, {setup.threads} threads")
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
