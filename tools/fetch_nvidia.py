"""Puts NVIDIA's headers and NVRTC into .cache/nvidia, where the tests tagged `toolkit` look for them.

Each requirements-nvidia-NAME.txt gives a folder NAME, which is fetched again only when that file changes.
"""

import fcntl
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
TOOLKITS = TOOLS.parent / ".cache/nvidia"
PREFIX = "requirements-nvidia-"
# Every package's files land in one include folder and one lib folder. NVRTC's ".alt" twin is left out.
KEPT = re.compile(r"nvidia/\w+/(include/.*[^/]|lib/libnvrtc(-builtins)?\.so[.\d]+)")


def fetch(requirement: str, folder: Path) -> None:
    """One wheel at a time and past pip's cache, since the largest have half a gigabyte that is of no use here."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        flags = ["--quiet", "--disable-pip-version-check", "--no-cache-dir", "--no-deps", "--only-binary=:all:"]
        download = [sys.executable, "-m", "pip", "download", *flags, "--dest", scratch, requirement]
        if subprocess.run(download, check=False).returncode != 0:
            sys.exit(f"Cannot download {requirement}; pip's output is above.")
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for entry in wheel.infolist():
                if kept := KEPT.fullmatch(entry.filename):
                    entry.filename = kept[1]
                    wheel.extract(entry, folder)


def fetch_all() -> None:
    for requirements in sorted(TOOLS.glob(f"{PREFIX}*.txt")):
        folder, pins = TOOLKITS / requirements.stem.removeprefix(PREFIX), requirements.read_text()
        # Written last, so it marks a complete folder.
        stamp = folder / "requirements.txt"
        if stamp.exists() and stamp.read_text() == pins:
            continue
        print(f"Downloading up to 1 GB for {requirements.name}, of which {folder} keeps a sixth.", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for line in pins.splitlines():
            if line and not line.startswith("#"):
                fetch(line, folder)
        stamp.write_text(pins)


def main() -> None:
    TOOLKITS.mkdir(parents=True, exist_ok=True)
    with (TOOLKITS / "lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)  # Tests wait for it.
        fetch_all()


if __name__ == "__main__":
    main()
