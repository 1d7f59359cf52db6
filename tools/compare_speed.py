"""Times Lungo against llama.cpp on the same files, and fails if it is slower. Run nothing else meanwhile."""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from gguf import GGUFReader

from peer import LUNGO, ROOT, LlamaCpp, run, work_folder

PEER_SETTINGS = [("-fa", "0"), ("-fa", "1")]


@dataclass(frozen=True)
class Work:
    """One test, in the flags that `llama-bench` and `lungo bench` share."""

    model: Path
    prompt: int
    generated: int
    threads: int

    def flags(self) -> list[str | int]:
        return ["-p", self.prompt, "-n", self.generated, "-t", self.threads, "-r", 1]

    def name(self) -> str:
        return f"prefill {self.prompt}" if self.prompt else f"decode {self.generated}"


def lungo_rate(work: Work) -> float:
    result = json.loads(run(LUNGO, "bench", work.model, *work.flags(), "--json"))
    return float(result["prefill_tokens_per_second" if work.prompt else "decode_tokens_per_second"])


def peer_rate(peer: LlamaCpp, work: Work, settings: tuple[str, ...]) -> float:
    output = run(peer.program("llama-bench"), "-m", work.model, *work.flags(), *settings, "-o", "json")
    return float(json.loads(output)[0]["avg_ts"])


def read_bandwidth(threads: int) -> float:
    program = work_folder() / "read_bandwidth"
    run("cc", "-O2", "-march=native", "-pthread", ROOT / "tools/read_bandwidth.c", "-o", program)
    return float(run(program, threads))


def compare(peer: LlamaCpp, work: Work, rounds: int) -> float:
    """Prints one row of the table, and gives its median ratio. The programs take turns, since machines drift."""
    settings = max(PEER_SETTINGS, key=lambda tried: peer_rate(peer, work, tried))
    # The models' heads are tied, so a decode step reads every tensor once.
    step_bytes = sum(int(tensor.n_bytes) for tensor in GGUFReader(work.model).tensors)
    ours, theirs, shares = [], [], []
    for _ in range(rounds):
        ours.append(lungo_rate(work))
        theirs.append(peer_rate(peer, work, settings))
        if work.generated:
            shares.append(ours[-1] * step_bytes / read_bandwidth(work.threads))
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    cells = [
        work.model.stem.replace("-", " "),
        work.name(),
        f"{median(ours):.1f}",
        f"{median(theirs):.1f} (`{' '.join(settings)}`)",
        f"**{median(ratios):.2f}** ({min(ratios):.2f} to {max(ratios):.2f})",
        f"{median(shares):.0%}" if shares else "",
    ]
    print("| " + " | ".join(cells) + " |", flush=True)
    return median(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-cpp", type=Path, required=True, help="a llama.cpp tree, built for this CPU")
    parser.add_argument("--sizes", nargs="+", default=["360M", "1.7B"], help="of SmolLM2")
    parser.add_argument("--types", nargs="+", default=["Q8_0"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    peer = LlamaCpp(options.llama_cpp)
    models = [peer.gguf(size, kind) for size in options.sizes for kind in options.types]
    print(*re.findall(r"^(?:CPU|Extensions|Kernels|Java)\b.*", run(LUNGO, "doctor"), re.MULTILINE), sep="\n")
    print(f"Read bandwidth on {options.threads} threads: {read_bandwidth(options.threads) / 1e9:.1f} GB/s\n")
    print("| SmolLM2 | Work | Lungo, tokens/s | llama.cpp, tokens/s | Ratio (range) | Share of read bandwidth |")
    print("|---|---|---|---|---|---|")
    ratios = [
        compare(peer, Work(model, prompt, generated, options.threads), options.rounds)
        for model in models
        for prompt, generated in ((512, 0), (0, 128))
    ]
    return 0 if min(ratios) >= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
