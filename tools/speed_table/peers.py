"""Times llama.cpp and ik_llama.cpp, each at one choice of settings."""

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from peer import LlamaCpp, execute
from speed_table.lungo import Work

# `-thp` does nothing with `-rtr`, nor without pages reserved in vm.nr_hugepages. With this, glibc advises huge pages
# for what either peer allocates, repacked weights and the KV cache included.
HUGE_PAGES = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def bench_field(build: LlamaCpp, work: Work, name: str, *flags: str | int) -> str:
    """A field of `llama-bench`'s JSON, among which ik_llama.cpp prints other lines."""
    test = ("-m", work.model, "-p", work.prompt, "-n", work.generated, "-t", work.threads)
    output = execute(build.program("llama-bench"), *test, *flags, "-o", "json", environment=HUGE_PAGES).stdout
    found = re.search(rf'"{name}": *("[^"]*"|\[[^]]*\])', output)
    if not found:
        sys.exit(f"{build.program('llama-bench')} printed no {name}:\n{output[-2000:]}")
    return found[1]


def median_rate(build: LlamaCpp, work: Work, *flags: str | int, warm_ups: int = 0) -> float:
    samples = json.loads(bench_field(build, work, "samples_ts", *flags, "-r", warm_ups + work.repeats))
    return float(median(samples[warm_ups:]))


def version(build: LlamaCpp, model: Path) -> str:
    return bench_field(build, Work(model, threads=1, prompt=1), "build_commit", "-r", 1).strip('"')


@dataclass(frozen=True)
class Mainline:
    build: LlamaCpp
    flash_attention: int

    @property
    def name(self) -> str:
        return f"llama.cpp `-fa {self.flash_attention}`"

    def rate(self, work: Work) -> float:
        return median_rate(self.build, work, "-fa", self.flash_attention, "-d", work.depth)


@dataclass(frozen=True)
class Ik:
    build: LlamaCpp
    flash_attention: int
    repack: int

    @property
    def name(self) -> str:
        return f"ik_llama.cpp `-fa {self.flash_attention} -rtr {self.repack}`"

    def rate(self, work: Work) -> float:
        if work.depth and work.prompt:
            return self.deep_prefill_rate(work)
        settings = ("-fa", self.flash_attention, "-rtr", self.repack, "-thp", 1)
        if work.depth:
            only_gp = Work(work.model, work.threads, repeats=work.repeats)
            return median_rate(self.build, only_gp, *settings, "-gp", f"{work.depth},{work.generated}")
        # Its own warm-up is one token, which leaves a prompt's buffers untouched. The others read a whole prompt.
        return median_rate(self.build, work, *settings, warm_ups=1 if work.prompt else 0)

    def deep_prefill_rate(self, work: Work) -> float:
        """Its `llama-bench` cannot leave the depth out of a prompt's time. The sweep times each step of one fill."""
        program = self.build.program("llama-sweep-bench")
        test = ("-m", work.model, "-c", work.depth + work.prompt, "-ub", work.prompt, "-n", 1)
        settings = f"-t {work.threads} -fa {self.flash_attention} -thp{' -rtr' if self.repack else ''}".split()
        # It leaves a log in its working folder.
        with TemporaryDirectory() as folder:
            done = execute(program, *test, *settings, "--output-format", "jsonl", environment=HUGE_PAGES, folder=folder)
        for line in re.findall(r'\{"n_kv_max".*\}', done.stdout + done.stderr):
            step = json.loads(line)
            if (step["n_kv"], step["pp"]) == (work.depth, work.prompt):
                return float(step["speed_pp"])
        sys.exit(f"{program} timed no prompt at depth {work.depth}:\n{done.stderr[-2000:]}")
