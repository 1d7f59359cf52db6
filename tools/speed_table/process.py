"""The rows that watch a whole process: the time to its first token, and its peak memory."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from peer import LlamaCpp
from speed_table.footprint import footprint
from speed_table.lungo import Reply, new_user, reply, run_command
from speed_table.results import Result
from speed_table.rounds import alternate, first_pass
from speed_table.rows import LAUNCH_PROMPT_TOKENS
from speed_table.speculation import prose

LAUNCH_PROMPT = "The river had been rising for three days before anyone in the town thought to move"
DEFAULT_SETTINGS = ["-fa 0", "-fa 1"]
# By default llama.cpp clears a cache for the model's whole context, warms up and repacks before it answers.
TRIMMED_SETTINGS = [
    f"{flash} -c 256 -fit off --no-warmup{repack}" for flash in DEFAULT_SETTINGS for repack in ("", " --no-repack")
]
MEMORY_FACTOR = 1.1
MEMORY_ALLOWANCE_BYTES = 250e6


@dataclass(frozen=True)
class Watched:
    output: bytes
    first_byte_seconds: float
    peak_bytes: int


def watch(command: list[str]) -> Watched:
    with new_user() as environment, TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, env=environment
        ) as process:
            assert process.stdout is not None
            output = process.stdout.read(1)
            seconds = time.perf_counter() - start
            output += process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()[-2000:].decode(errors='replace')}")
    return Watched(output, seconds, usage.ru_maxrss * 1024)


def first_token_seconds(command: list[str]) -> float:
    launch = watch(command)
    # A banner or an echo of the prompt would stop the clock too soon.
    if launch.output.startswith(b"\n") or len(launch.output.split()) != 1:
        sys.exit(f"{' '.join(command)} printed {launch.output[:200]!r}, where one token was expected.")
    return launch.first_byte_seconds


def warm_up(model: Path, threads: int) -> None:
    """Leaves the file in the page cache and the launcher's AOT cache made, as for a user's second launch."""
    counted = reply(model, threads, 1, "--raw", LAUNCH_PROMPT).prompt_tokens
    if counted != LAUNCH_PROMPT_TOKENS:
        sys.exit(f"The launch prompt has {counted} tokens for {model.name}, not {LAUNCH_PROMPT_TOKENS}.")


def launch(model: Path, threads: int, rounds: int, llama_cpp: LlamaCpp, settings: list[str]) -> Result:
    warm_up(model, threads)
    peer = [str(llama_cpp.program("llama-completion")), "-m", str(model), "-t", str(threads), "-p", LAUNCH_PROMPT]
    peer += ["-n", "1", "--temp", "0", "-no-cnv", "--no-display-prompt"]
    trials = {f"llama.cpp `{flags}`": partial(first_token_seconds, peer + flags.split()) for flags in settings}
    winner, tried = first_pass(trials, run_offs=2, lower_is_better=True)
    lungo = partial(first_token_seconds, run_command(model, threads, 1, "--raw", LAUNCH_PROMPT))
    figures = alternate({"Lungo": lungo, winner: trials[winner]}, rounds)
    return Result(figures["Lungo"], figures[winner], winner, first_pass=tried)


def memory(model: Path, threads: int, tokens: int, rounds: int) -> Result:
    """In MB, over loading, a prompt of more than one full step, and a reply."""
    warm_up(model, threads)
    command = run_command(model, threads, tokens, "--json", f"Retell this story:\n\n{prose()}")
    runs = [watch(command) for _ in range(rounds)]
    answer = Reply.parse(runs[0].output)
    cached = answer.prompt_tokens + len(answer.tokens)
    limit = MEMORY_FACTOR * footprint(model).bytes_at(cached) + MEMORY_ALLOWANCE_BYTES
    name = f"{MEMORY_FACTOR} × weights and KV, plus {MEMORY_ALLOWANCE_BYTES / 1e6:.0f} MB"
    return Result([run.peak_bytes / 1e6 for run in runs], [limit / 1e6] * rounds, name, note=f"{cached} tokens")
