"""Tunes the plans that the benchmark needs, and starts again on the stored ones alone."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass

from gpu_bundle.stage import StageRun
from gpu_bundle.workload import bench, load_flags, workload

BUDGET_SECONDS = 60
LONGEST_BUDGET_SECONDS = 600
# Whether a run fails if none of the library's candidates was timed.
LIBRARIES = {"cublaslt": True, "cudnn": False}


@dataclass(frozen=True)
class Plan:
    key: str
    winner: str
    timed: list[str]


def read_plans(store: str) -> list[Plan]:
    """A line reads `plan KEY TAG name=value ... times TAG=ns ...`."""
    plans = []
    for words in (line.split() for line in store.splitlines() if line.startswith("plan ")):
        times = words[words.index("times") + 1 :] if "times" in words else []
        plans.append(Plan(words[1], words[2], [entry.rpartition("=")[0] for entry in times]))
    return plans


def family(text: str) -> str:
    return re.split(r"[^A-Za-z]", text)[0]


def run_workload(stage: StageRun, mode: str) -> None:
    """One start for both of the benchmark's tests: the reply grows from nothing through the depths of its decode."""
    model = workload(stage.settings)
    bench(stage, "-p", model.prompt_tokens, "-n", model.depth + model.reply_tokens, "-r", 1, "--plans", mode)


def describe(stage: StageRun, plans: list[Plan]) -> None:
    wins = Counter(f"{family(plan.key)} by {family(plan.winner)}" for plan in plans)
    stage.record("winners", bool(plans), ", ".join(f"{count} {what}" for what, count in sorted(wins.items())) or "none")
    for library, required in LIBRARIES.items():
        timed = sum(tag.startswith(library) for plan in plans for tag in plan.timed)
        won = sum(plan.winner.startswith(library) for plan in plans)
        detail = f"{timed} candidates timed, {won} of {len(plans)} plans won"
        stage.record(library, timed > 0 or not required, detail, timed=timed, won=won)


def run(stage: StageRun) -> None:
    settings = stage.settings
    settings.plan_store.unlink(missing_ok=True)
    settings.tuned_plans.unlink(missing_ok=True)
    # This leaves the workload's keys in the store as misses, which a small budget is enough for.
    with stage.attempt("untuned start"):
        run_workload(stage, "heuristic")
    with stage.attempt("tune"):
        budget = min(settings.stretched(BUDGET_SECONDS), LONGEST_BUDGET_SECONDS)
        words = ["plans", "tune", str(settings.big_model), "--missed", "--budget", str(budget)]
        settled = "Tuned every plan" in stage.lungo(*words, *load_flags(settings), seconds=BUDGET_SECONDS + 40)
        stage.record("tune", settled, "every plan settled" if settled else f"{budget} s were not enough")
    plans = read_plans(settings.plan_store.read_text()) if settings.plan_store.exists() else []
    describe(stage, plans)
    if plans:
        shutil.copyfile(settings.plan_store, settings.tuned_plans)
        with stage.attempt("frozen start"):
            run_workload(stage, "frozen")
            stage.record("frozen start", True, "prefill and decode ran on stored plans alone")
