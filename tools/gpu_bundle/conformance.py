"""The JUnit tests of the CUDA back end, a JVM for each class: one illegal access spoils a process's later tests."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from gpu_bundle.settings import Settings
from gpu_bundle.stage import CommandError, StageRun, Word, parallel_jvms
from gpu_bundle.unpack import JVM_FLAGS

EXCLUDED_TAGS = ("stand-in", "toolkit", "long")
# The names that Maven's Surefire runs.
TEST_CLASS = re.compile(r"Test\w*|\w*(Test|Tests|TestCase)")


def test_classes(settings: Settings) -> list[str]:
    """The largest first, as a guess at the slowest."""
    root = settings.build / "test-classes"
    files = [file for file in root.rglob("*.class") if TEST_CLASS.fullmatch(file.stem)]
    files.sort(key=lambda file: -file.stat().st_size)
    names = [".".join(file.relative_to(root).with_suffix("").parts) for file in files]
    return [name for name in names if re.search(settings.tests, name)]


@cache
def excluded_tags(settings: Settings) -> tuple[str, ...]:
    """With one GPU, NCCL runs as a group of one."""
    if not settings.stand_in:
        doctor = subprocess.run([settings.lungo, "doctor"], capture_output=True, text=True, timeout=60, check=False)
        if "cuda:1" not in doctor.stdout:
            return (*EXCLUDED_TAGS, "two-gpus")
    return EXCLUDED_TAGS


def junit(settings: Settings, test_class: str, reports: Path) -> list[Word]:
    class_path = [settings.build / part for part in ("test-classes", "lib/*", "test-lib/*")]
    class_path.append(settings.runtime / "test-lib/*")
    words: list[Word] = [settings.java, *JVM_FLAGS, "-ea", "-cp", os.pathsep.join(map(str, class_path))]
    words += ["--enable-native-access=ALL-UNNAMED", "--add-modules", "jdk.incubator.vector"]
    words += ["-Dlungo.test.gpu=real", f"-Dlungo.root={settings.build}"]
    words += ["org.junit.platform.console.ConsoleLauncher", "execute", "--select-class", test_class]
    words += [f"--exclude-tag={tag}" for tag in excluded_tags(settings)]
    words += ["--config=jqwik.database=", "--config=jqwik.reporting.onlyfailures=true"]
    # This feed names each test as it starts, so the log shows which one hung or crashed.
    return [*words, "--details=testfeed", "--disable-banner", "--disable-ansi-colors", "--reports-dir", reports]


def run_class(stage: StageRun, test_class: str) -> int:
    """Gives the number of tests that passed."""
    reports, short_name = stage.folder / test_class, test_class.rpartition(".")[2]
    problem, passed, failures = "", 0, []
    try:
        stage.command(*junit(stage.settings, test_class, reports), seconds=160)
    except CommandError as error:
        problem = str(error)
    for report in reports.glob("TEST-*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            faults = [child for child in case if child.tag in ("failure", "error", "skipped")]
            failures += [f"{case.get('name')}: {fault.get('message') or fault.text}" for fault in faults]
            passed += not faults
    if failures or problem:
        detail = f"{len(failures)} of {passed + len(failures)} tests; {failures[0]}" if failures else problem
        stage.record(short_name, False, detail)
    elif passed:
        stage.record(short_name, True, f"{passed} tests", headline=False)
    return passed


def run(stage: StageRun) -> None:
    print("Leaving out the tags", *excluded_tags(stage.settings))
    with ThreadPoolExecutor(parallel_jvms()) as pool:
        passed = sum(pool.map(lambda name: run_class(stage, name), test_classes(stage.settings)))
    stage.record("tests", passed > 0, f"{passed} passed", tests_passed=passed)
