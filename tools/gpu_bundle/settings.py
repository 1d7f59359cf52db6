"""What a run was asked for, and where things lie in the unpacked folder."""

from dataclasses import dataclass
from pathlib import Path

RUNTIME_ARCHIVE = "runtime.tar.xz"
LUNGO_ARCHIVE = "lungo.tar.xz"
STAND_IN_SLOWDOWN = 20


@dataclass(frozen=True)
class Settings:
    work: Path
    stand_in: Path | None
    device: str
    flags: str
    tests: str

    @property
    def runtime(self) -> Path:
        """The JVM in `jre`, and the tests' libraries in `test-lib`."""
        return self.work / "runtime"

    @property
    def build(self) -> Path:
        """Lungo's `lib`, `test-lib`, `test-classes` and `fixtures`."""
        return self.work / "build"

    @property
    def java(self) -> Path:
        return self.runtime / "jre/bin/java"

    @property
    def lungo(self) -> Path:
        return self.work / "lungo"

    @property
    def home(self) -> Path:
        """One for all stages, so that no kernel is compiled twice."""
        return self.work / "home"

    @property
    def plan_store(self) -> Path:
        return self.home / "plans.txt"

    @property
    def tuned_plans(self) -> Path:
        return self.work / "tuned-plans.txt"

    @property
    def big_model(self) -> Path:
        return self.work / ("stand-in-model" if self.stand_in else "big-model")

    @property
    def torch_device(self) -> str:
        return "cpu" if self.stand_in else self.device

    def stretched(self, seconds: int) -> int:
        """A time limit that was chosen for a GPU."""
        return seconds * STAND_IN_SLOWDOWN if self.stand_in else seconds
