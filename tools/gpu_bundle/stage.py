"""Inside a stage's process. Results and output go to files at once, and so outlive a stage that is stopped."""

import itertools
import json
import os
import shlex
import subprocess
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gpu_bundle.settings import Settings

CHECKS_FILE = "checks.jsonl"
Word = str | Path | int


class CommandError(Exception):
    pass


class StageRun:
    """Safe for any thread."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings, self.folder = settings, folder
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)

    def record(self, name: str, passed: bool, detail: str, *, headline: bool = True, **figures: object) -> None:
        """The closing table leaves out a check that passed, unless it is a headline."""
        check = {"name": name, "passed": passed, "detail": detail, "headline": headline} | figures
        with self._lock, (self.folder / CHECKS_FILE).open("a") as file:
            file.write(json.dumps(check) + "\n")

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Records an exception as a failed check, and carries on."""
        try:
            yield
        except CommandError as error:
            self.record(name, False, str(error))
        except Exception as error:
            traceback.print_exc()
            self.record(name, False, f"{type(error).__name__}: {error}")

    def command(self, *words: Word, seconds: int) -> str:
        """Gives standard output and error together. Raises a CommandError unless the command succeeds."""
        command, start = [str(word) for word in words], time.monotonic()
        with self._lock:
            path = self.folder / f"{next(self._numbers):03}.log"
        heading = f"$ {shlex.join(command)}\n"
        path.write_text(heading)
        with path.open("a") as log:
            try:
                limit = self.settings.stretched(seconds)
                code = subprocess.run(command, stdout=log, stderr=log, timeout=limit, check=False).returncode
                outcome = f"exit code {code}"
            except subprocess.TimeoutExpired:
                code, outcome = -1, "stopped at its time limit"
            output = path.read_text(errors="replace").removeprefix(heading)
            log.write(f"[{outcome}, {time.monotonic() - start:.1f} s]\n")
        if code != 0:
            raise CommandError(f"{outcome}: {cause(output)}")
        return output

    def lungo(self, *words: Word, seconds: int) -> str:
        """Runs a command that loads a model."""
        return self.command(self.settings.lungo, *words, "--device", self.settings.device, "-v", seconds=seconds)

    def withhold(self, output: str) -> None:
        """Takes what a command printed out of the log."""
        for path in self.folder.glob("*.log"):
            if path.name != "000.log" and output in (text := path.read_text(errors="replace")):
                path.write_text(text.replace(output, "[figures withheld]"))


def cause(output: str) -> str:
    """The last line that is part of neither a stack trace's frames nor a crash's banner."""
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith(("\t", "#"))]
    return lines[-1] if lines else "no output"


def parallel_jvms() -> int:
    """Two stages do this at once, and a JVM spends part of its time waiting for the GPU."""
    return max(1, min(10, len(os.sched_getaffinity(0)) * 5 // 8))
