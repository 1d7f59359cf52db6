"""The machine being measured."""

import re
from functools import cache
from pathlib import Path

from peer import LUNGO, ROOT, run, work_folder


@cache
def doctor() -> dict[str, str]:
    return dict(re.findall(r"^(\S.*?) {2,}(.*)$", run(LUNGO, "doctor"), re.MULTILINE))


def has_avx512_vnni() -> bool:
    return "AVX512_VNNI" in doctor().get("Extensions", "").split()


def lungo_version() -> str:
    if (ROOT / ".git").exists():
        return run("git", "-C", ROOT, "describe", "--always", "--dirty").strip()
    return doctor()["Lungo"]


@cache
def bandwidth_program() -> Path:
    program = work_folder() / "read_bandwidth"
    run("cc", "-O2", "-march=native", "-pthread", ROOT / "tools/read_bandwidth.c", "-o", program)
    return program


def read_bandwidth(threads: int) -> tuple[float, float]:
    """The best pass and the sustained rate, in bytes per second."""
    best, sustained = run(bandwidth_program(), threads).split()
    return float(best), float(sustained)
