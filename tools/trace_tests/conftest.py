"""Traces of real generations, made with the launcher."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def run_lungo(*arguments, heap=None):
    environment = {**os.environ, "LUNGO_JAVA_OPTS": f"-Xmx{heap}"} if heap else None
    words = [str(word) for word in (ROOT / "lungo", *arguments)]
    done = subprocess.run(words, capture_output=True, text=True, env=environment, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def lungo():
    return run_lungo


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """Each trace has a folder to itself, since Holistic Trace Analysis reads whole folders."""

    def record(tokens, *flags):
        trace = tmp_path_factory.mktemp("trace") / "trace.json.gz"
        prompt = (ROOT / "fixtures/real/prose.txt").read_text(encoding="utf-8")[:1500]
        settings = ["--raw", "--temp", 0, "--quantize", "q8_0", "--no-speculation", "-n", tokens]
        run_lungo("run", MODEL, prompt, *settings, "--profile", trace, *flags)
        return trace

    return record


@pytest.fixture(scope="session")
def generation(record):
    return record(8, "--profile-key", "HTA_NAMES=true")


@pytest.fixture(scope="session")
def summarise():
    return lambda trace, heap=None: json.loads(
        run_lungo("trace", "summary", trace, "--json", "--bandwidth", 20, "--peak", 500, heap=heap)
    )
