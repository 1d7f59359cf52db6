"""Traces of real generations and a real server, made with the launcher, and a browser."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from servers import serving

ROOT = Path(__file__).resolve().parents[2]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "a-test-key"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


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


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "Chromium is not on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def serve():
    """It does not tune, which would leave plans in the user's store."""
    return lambda *flags: serving(ROOT / "lungo", "serve", MODEL, "--quantize", "q8_0", "--no-idle-tuning", *flags)


@pytest.fixture(scope="session")
def server(serve):
    with serve("--api-key", KEY) as running:
        yield running
