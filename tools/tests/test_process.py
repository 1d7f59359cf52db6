"""Captures of a running command, steered from outside."""

import os
import signal
import subprocess
import time

import pytest
from conftest import ROOT


@pytest.fixture
def start_decoding():
    """A command that goes on stepping until it is ended."""
    started = []

    def start(*flags, **environment):
        command = [ROOT / "lungo", "bench", ROOT / "fixtures/models/llama", "-p", "0", "-n", "400", "-r", "10000"]
        process = subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, env={**os.environ, **environment})
        started.append(process)
        assert any(b" kernels on " in line for line in process.stderr)
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_writing_the_watched_file_captures_a_running_process(start_decoding, summarise, tmp_path):
    request = tmp_path / "request"
    process = start_decoding(LUNGO_PROFILE_WATCH=str(request))
    request.write_text("PROFILE_START_ITERATION=0\nACTIVITIES_ITERATIONS=5\nACTIVITIES_LOG_FILE=five.json\n")
    status, deadline = tmp_path / f"request.{process.pid}.status", time.monotonic() + 120
    while not (status.exists() and "written" in status.read_text()):
        assert time.monotonic() < deadline and process.poll() is None
        time.sleep(0.1)
    assert sum(step["count"] for step in summarise(tmp_path / f"five_{process.pid}.json")["steps"]) == 5


def test_a_command_that_is_told_to_end_leaves_its_trace(start_decoding, summarise, tmp_path):
    process = start_decoding("--profile", tmp_path / "ended.json.gz")
    process.send_signal(signal.SIGTERM)
    assert b"The trace is in" in process.communicate(timeout=120)[1]
    assert "load" in [operation["name"] for operation in summarise(tmp_path / "ended.json.gz")["operations"]]
