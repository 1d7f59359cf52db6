#!/usr/bin/env python3
"""Packs a bundle that checks and times Lungo on an offline GPU machine, which needs PyTorch and transformers only.

Copy the folder there and run `python3 FOLDER OUT`; `python3 FOLDER --help` lists the stages.
"""

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from gpu_bundle.settings import LUNGO_ARCHIVE, RUNTIME_ARCHIVE

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache/gpu-bundle"
LIMIT_BYTES = 35_000_000
# Lungo's own needs, then JUnit's and AssertJ's.
JDK_MODULES = "java.net.http,jdk.management,jdk.jfr,jdk.incubator.vector,java.logging,java.xml,java.sql,jdk.unsupported"
JLINK_FLAGS = ["--add-modules", JDK_MODULES, "--strip-java-debug-attributes", "--no-man-pages", "--no-header-files"]
ENTRY_POINT = 'import runpy\n\nrunpy.run_module("gpu_bundle", run_name="__main__")\n'


def find_jdk() -> Path:
    script = 'source scripts/common.sh && source scripts/jdk.sh && find_jdk && printf %s "$JAVA_HOME"'
    return Path(subprocess.run(["bash", "-c", script], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout)


def build(jdk: Path) -> None:
    command = ["mvn", "-q", "-B", "-DskipTests", "-pl", "app,cuda-tests", "-am", "package"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"JAVA_HOME": str(jdk)}, check=True)


def test_jars() -> list[Path]:
    """What the tests need beyond the command's own jars."""
    listing = ROOT / "cuda-tests/target/test-classpath.txt"
    if not listing.exists():
        sys.exit(f"{listing} is missing. Run this without --no-build.")
    jars = [Path(entry) for entry in listing.read_text().strip().split(os.pathsep)]
    return [jar for jar in jars if not (ROOT / "app/target/lib" / jar.name).exists()]


def inflate(jar: Path, target: Path) -> None:
    """A jar of uncompressed entries, which xz shrinks to a third of the usual size."""
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(target, "w", zipfile.ZIP_STORED) as copy:
        for name in source.namelist():
            copy.writestr(zipfile.ZipInfo(name), source.read(name))


def runtime_archive(jdk: Path, libraries: list[Path]) -> Path:
    """The slow part, which changes only with the JDK and the test libraries."""
    inputs = [(jdk / "release").read_text(), *JLINK_FLAGS, *sorted(jar.name for jar in libraries)]
    archive = CACHE / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}.tar.xz"
    if archive.exists():
        return archive
    print("Linking and compressing the Java runtime, which later packs reuse.", file=sys.stderr)
    shutil.rmtree(CACHE, ignore_errors=True)
    CACHE.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        scratch = Path(name)
        subprocess.run([jdk / "bin/jlink", *JLINK_FLAGS, "--output", scratch / "jre"], check=True)
        (scratch / "test-lib").mkdir()
        for jar in libraries:
            inflate(jar, scratch / "test-lib" / jar.name)
        with tarfile.open(scratch / RUNTIME_ARCHIVE, "w:xz") as tar:
            tar.add(scratch / "jre", "jre")
            tar.add(scratch / "test-lib", "test-lib")
        return (scratch / RUNTIME_ARCHIVE).rename(archive)


def pack(out: Path, jdk: Path) -> None:
    jars = test_jars()
    own_jars = [jar for jar in jars if jar.name.startswith("lungo")]
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(runtime_archive(jdk, [jar for jar in jars if jar not in own_jars]), out / RUNTIME_ARCHIVE)
    with tarfile.open(out / LUNGO_ARCHIVE, "w:xz") as tar, tempfile.TemporaryDirectory() as scratch:
        for jar in (ROOT / "app/target/lib").glob("*.jar"):
            inflate(jar, Path(scratch, jar.name))
        tar.add(scratch, "lib")
        tar.add(ROOT / "cuda-tests/target/test-classes", "test-classes")
        for folder in ("fixtures/models", "fixtures/families", "fixtures/retrieval"):
            tar.add(ROOT / folder, folder)
        for jar in own_jars:
            tar.add(jar, f"test-lib/{jar.name}")
    runner = ROOT / "tools/gpu_bundle"
    shutil.copytree(runner, out / runner.name, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    (out / "__main__.py").write_text(ENTRY_POINT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR", help="a new or empty folder, or an earlier bundle")
    parser.add_argument("--no-build", action="store_true", help="take the jars and tests as `mvn package` left them")
    arguments = parser.parse_args()
    out: Path = arguments.out
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("The bundle carries this machine's Java runtime, so it must be packed on Linux on x86-64.")
    if out.exists() and not (out / RUNTIME_ARCHIVE).exists() and (out.is_file() or any(out.iterdir())):
        sys.exit(f"{out} is neither an empty folder nor an earlier bundle. Name another.")
    try:
        jdk = find_jdk()
        if not arguments.no_build:
            build(jdk)
        pack(out, jdk)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed; its output is above.")
    except FileNotFoundError as error:
        sys.exit(f"{error.filename} is missing. Packing needs Maven and a whole build.")
    size_bytes = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    if size_bytes >= LIMIT_BYTES:
        sys.exit(f"{out} has {size_bytes:,} bytes, and must stay under {LIMIT_BYTES:,}.")
    print(f"Packed {size_bytes:,} bytes. On the GPU's machine, run: python3 {out} OUT")


if __name__ == "__main__":
    main()
