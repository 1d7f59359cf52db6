"""Closes a run of ./check: counts the test reports and decides whether the run passed.

Usage: count_tests.py ROOT [FAILED_STEP ...]

A test skipped for any reason but missing hardware counts as a failure, and so does a step that failed.
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

ALLOWED_SKIPS = ("needs instruction set", "needs a GPU")
# JUnit puts these before the reason that a test gave.
PREAMBLE = re.compile(r"^([\w.]+Exception: )?(Assumption failed: )?")


def skip_reason(skipped: ElementTree.Element) -> str:
    text = skipped.get("message") or skipped.text or ""
    return PREAMBLE.sub("", text.strip()).partition("\n")[0]


def main(root: Path, failed_steps: list[str]) -> int:
    passed = skipped = 0
    failures: list[str] = []
    for report in sorted(
        report for depth in ("*", "*/*") for report in root.glob(f"{depth}/target/*-reports/TEST-*.xml")
    ):
        try:
            cases = list(ElementTree.parse(report).iter("testcase"))
        except ElementTree.ParseError as error:
            failures.append(f"{report} is unreadable: {error}")
            continue
        for case in cases:
            name = f"{case.get('classname')}.{case.get('name')}"
            skip = case.find("skipped")
            if case.find("failure") is not None or case.find("error") is not None:
                failures.append(name)
            elif skip is None:
                passed += 1
            elif skip_reason(skip).startswith(ALLOWED_SKIPS):
                skipped += 1
            else:
                failures.append(f"{name} was skipped, which only missing hardware excuses: {skip_reason(skip)}")
    # A runner fails whenever a test does, and that is not a second failure.
    failures += [step for step in failed_steps if step not in ("Maven", "pytest") or not failures]
    if not passed and not failures:
        failures.append("no test ran")
    for failure in failures:
        print(f"FAILED: {failure}")
    print(f"{passed} passed, {len(failures)} failed, {skipped} skipped")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
