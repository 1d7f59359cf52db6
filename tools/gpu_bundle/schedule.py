"""Runs each stage in a process group of its own, so that neither a hang nor a crash stops the others."""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from gpu_bundle.report import Report
from gpu_bundle.settings import Settings
from gpu_bundle.unpack import environment

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Stage:
    name: str  # Also its module, which has a function run(StageRun).
    phase: int  # The stages of one phase run at the same time, so one that takes timings has a phase to itself.
    seconds: int
    needs_big_model: bool = False


BIG_MODEL = Stage("big_model", 1, 120)
# The phases' limits add up to less than eight minutes.
STAGES = [
    Stage("doctor", 1, 60),
    Stage("conformance", 1, 170),
    Stage("parity", 1, 170),
    BIG_MODEL,
    Stage("plans", 2, 130, needs_big_model=True),
    Stage("benchmark", 3, 170, needs_big_model=True),
]


class Running:
    def __init__(self, stage: Stage, settings: Settings, seconds: int) -> None:
        self.stage, self.seconds, self.start = stage, seconds, time.monotonic()
        self.folder = settings.work / "stages" / stage.name
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        (self.folder / "settings.pickle").write_bytes(pickle.dumps(settings))
        python_path = [str(Path(__file__).resolve().parent.parent), os.environ.get("PYTHONPATH", "")]
        variables = {"PYTHONPATH": os.pathsep.join(filter(None, python_path)), "HF_HUB_OFFLINE": "1"}
        with (self.folder / "000.log").open("w") as log:
            # A JVM writes its crash report into its working folder, which ties the report to the stage.
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", "gpu_bundle.stage_main", stage.name],
                cwd=self.folder,
                env=os.environ | environment(settings) | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                process_group=0,
            )

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def is_over(self) -> bool:
        return self.process.poll() is not None or self.elapsed > self.seconds

    def end(self, report: Report) -> None:
        code = self.process.poll()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        problem = None
        if code is None:
            problem = f"stopped after {self.elapsed:.0f} s"
        elif code != 0:
            problem = f"exit code {code}"
        report.add(self.stage.name, self.folder, self.elapsed, problem)


def run_stages(names: list[str], settings: Settings, seconds: int | None, report: Report) -> None:
    if any(stage.needs_big_model and stage.name in names for stage in STAGES):
        names = [*names, BIG_MODEL.name]
    for _, phase in groupby((stage for stage in STAGES if stage.name in names), lambda stage: stage.phase):
        running = [Running(stage, settings, seconds or settings.stretched(stage.seconds)) for stage in phase]
        try:
            while running:
                time.sleep(POLL_SECONDS)
                for over in [each for each in running if each.is_over()]:
                    running.remove(over)
                    over.end(report)
        finally:
            for interrupted in running:
                interrupted.end(report)
