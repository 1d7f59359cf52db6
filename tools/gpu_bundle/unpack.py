"""Turns the bundle's archives into a folder that Lungo runs from."""

import hashlib
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from gpu_bundle.settings import LUNGO_ARCHIVE, RUNTIME_ARCHIVE, Settings

# A core dump would hold the whole model.
JVM_FLAGS = ["-XX:+UseSerialGC", "-XX:-CreateCoredumpOnCrash"]
NATIVE_MODULES = "dev.lungo.cpu,dev.lungo.cuda,dev.lungo.runtime,org.jline.terminal.ffm"


def environment(settings: Settings) -> dict[str, str]:
    variables = {"LUNGO_HOME": str(settings.home), "LC_ALL": "C.UTF-8"}
    if settings.stand_in:
        variables["LUNGO_CUDA_PATH"] = str(settings.stand_in)
    elif sys.prefix != sys.base_prefix:
        # Lungo then finds the libraries that PyTorch uses, even if the environment was never activated.
        variables["VIRTUAL_ENV"] = sys.prefix
    return variables


def extract_if_changed(archive: Path, folder: Path) -> bool:
    stamp, digest = folder / "archive.sha256", hashlib.sha256(archive.read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return False
    if stamp.exists():
        shutil.rmtree(folder)
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    stamp.write_text(digest)
    return True


def write_launcher(settings: Settings) -> None:
    command = [str(settings.java), *JVM_FLAGS, "-Xms64m", "-Xlog:all=off:stdout", "-Xlog:all=warning:stderr"]
    command += ["--module-path", str(settings.build / "lib"), "--add-modules", NATIVE_MODULES]
    command += [f"--enable-native-access={NATIVE_MODULES}"]
    lines = ["#!/bin/sh"]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in environment(settings).items()]
    lines += [f'exec {shlex.join(command)} $LUNGO_JAVA_OPTS --module dev.lungo.app/dev.lungo.app.Main "$@"\n']
    settings.lungo.write_text("\n".join(lines))
    settings.lungo.chmod(0o755)


def unpack(bundle: Path, settings: Settings) -> None:
    settings.home.mkdir(parents=True, exist_ok=True)
    if extract_if_changed(bundle / RUNTIME_ARCHIVE, settings.runtime):
        # The class archive shortens each of some eighty starts, and is too big to carry.
        subprocess.run([settings.java, "-Xshare:dump"], stdout=subprocess.DEVNULL, check=False)
    extract_if_changed(bundle / LUNGO_ARCHIVE, settings.build)
    write_launcher(settings)
