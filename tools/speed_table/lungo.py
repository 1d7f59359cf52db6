"""Runs Lungo with an empty plan store, or with a tuned one."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from peer import LUNGO, execute

TUNING_SECONDS = 3600


@dataclass(frozen=True)
class Work:
    """One test: a prompt or some generated tokens, after `depth` untimed ones."""

    model: Path
    threads: int
    prompt: int = 0
    generated: int = 0
    depth: int = 0
    parallel: int = 1
    repeats: int = 1


@contextmanager
def new_user() -> Iterator[dict[str, str]]:
    """An environment without plans. The launcher keeps its AOT cache beside the build, so that stays."""
    with TemporaryDirectory(prefix="lungo-home-") as home:
        yield os.environ | {"LUNGO_HOME": home}


def bench(work: Work, environment: dict[str, str] | None = None) -> float:
    lengths = ("-p", work.prompt, "-n", work.generated, "-d", work.depth, "-np", work.parallel)
    settings = ("-t", work.threads, "-r", work.repeats, "--json")
    done = execute(LUNGO, "bench", work.model, *lengths, *settings, environment=environment)
    return float(json.loads(done.stdout)["prefill_tokens_per_second" if work.prompt else "decode_tokens_per_second"])


def untuned_rate(work: Work) -> float:
    with new_user() as environment:
        return bench(work, environment)


@contextmanager
def tuned_for(work: Work) -> Iterator[dict[str, str]]:
    """An environment whose store has every plan that the work went without."""
    with new_user() as environment:
        bench(work, environment)
        settings = ("--missed", "--budget", TUNING_SECONDS, "-t", work.threads)
        done = execute(LUNGO, "plans", "tune", work.model, *settings, environment=environment)
        if not done.stdout.startswith("Tuned every plan"):
            sys.exit(f"Tuning {work.model.name} did not end in {TUNING_SECONDS} s: {done.stdout}")
        yield environment


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: list[int]
    prompt_tokens: int
    rate: float | None
    drafted: int
    accepted: int

    @staticmethod
    def parse(output: str | bytes) -> "Reply":
        reply = json.loads(output)
        timings = reply["timings"]
        return Reply(
            reply["text"],
            reply["tokens"],
            len(reply["prompt_tokens"]),
            timings["decode_tokens_per_second"],
            timings["drafted_tokens"],
            timings["accepted_tokens"],
        )


def run_command(model: Path, threads: int, tokens: int, *words: str) -> list[str]:
    return [str(word) for word in (LUNGO, "run", model, "-t", threads, "-n", tokens, "--temp", 0, *words)]


def reply(model: Path, threads: int, tokens: int, *words: str) -> Reply:
    with new_user() as environment:
        command = run_command(model, threads, tokens, "--json", *words)
        return Reply.parse(execute(*command, environment=environment).stdout)
