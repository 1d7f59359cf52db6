"""Gathers what the stages leave behind into one log, one JSON file and a table."""

import json
import shutil
from pathlib import Path
from typing import Any

from gpu_bundle.settings import Settings
from gpu_bundle.stage import CHECKS_FILE

COMMAND_LOG_CHARACTERS = 100_000
STAGE_LOG_CHARACTERS = 2_000_000
CRASH_REPORT_LINES = 120
FAILURES_SHOWN = 8
DETAIL_CHARACTERS = 200

Check = dict[str, Any]


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[...]\n{text[-limit // 2 :]}"


def failure(name: str, detail: str) -> Check:
    return {"name": name, "passed": False, "detail": detail, "headline": True}


def read_checks(folder: Path) -> list[Check]:
    file = folder / CHECKS_FILE
    lines = file.read_text().splitlines(keepends=True) if file.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def row(check: Check, limit: int) -> str:
    detail = " ".join(check["detail"].split())[:limit]
    return f"  {'ok    ' if check['passed'] else 'FAILED'} {check['name']}: {detail}"


class Report:
    """Its files are complete after every stage, in case the run is cut short."""

    def __init__(self, out: Path, settings: Settings) -> None:
        self.out, self.settings = out, settings
        self.stages: dict[str, dict[str, Any]] = {}
        out.mkdir(parents=True, exist_ok=True)
        (out / "log.txt").write_text("")

    @property
    def passed(self) -> bool:
        return all(stage["passed"] for stage in self.stages.values())

    def add(self, name: str, folder: Path, seconds: float, problem: str | None) -> None:
        checks = [failure("the stage itself", problem)] if problem else []
        logs = [file.read_text(errors="replace") for file in sorted(folder.glob("[0-9]*.log"))]
        # A JVM can crash while it shuts down, and still exit with 0.
        for crash in sorted(folder.rglob("hs_err_pid*.log")):
            lines = crash.read_text(errors="replace").splitlines()[:CRASH_REPORT_LINES]
            logs.append("\n".join([crash.name, *lines, ""]))
            checks.append(failure("a JVM crashed", " ".join([crash.name, *(line.strip("# ") for line in lines[3:5])])))
        checks += read_checks(folder)
        checks = checks or [failure("the stage itself", "it checked nothing")]
        passed = all(check["passed"] for check in checks)
        self.stages[name] = {"passed": passed, "seconds": round(seconds, 1), "checks": checks}

        text = "\n".join(clipped(log, COMMAND_LOG_CHARACTERS) for log in logs if log)
        rows = "\n".join(row(check, COMMAND_LOG_CHARACTERS) for check in checks)
        with (self.out / "log.txt").open("a", encoding="utf-8") as log:
            log.write(clipped(f"======== {name}\n{rows}\n\n{text}\n", STAGE_LOG_CHARACTERS))
        results = {"stand_in": self.settings.stand_in is not None, "stages": self.stages}
        (self.out / "results.json").write_text(json.dumps(results, indent=1) + "\n")
        if self.settings.tuned_plans.exists() and not self.settings.stand_in:
            shutil.copyfile(self.settings.tuned_plans, self.out / "plans.txt")
        print(self.heading(name), flush=True)

    def heading(self, name: str) -> str:
        stage = self.stages[name]
        good = sum(check["passed"] for check in stage["checks"])
        verdict = "passed" if stage["passed"] else "FAILED"
        return f"{name:<12} {verdict}  {stage['seconds']:4.0f} s  {good} of {len(stage['checks'])} checks"

    def table(self) -> str:
        lines = []
        for name, stage in self.stages.items():
            hidden = [check for check in stage["checks"] if not check["passed"]][FAILURES_SHOWN:]
            shown = [check for check in stage["checks"] if check["headline"] or not check["passed"]]
            lines.append(self.heading(name))
            lines += [row(check, DETAIL_CHARACTERS) for check in shown if check not in hidden]
            if hidden:
                lines.append(f"  and {len(hidden)} more failures, in log.txt")
        return "\n".join(lines)
