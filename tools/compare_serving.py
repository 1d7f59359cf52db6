"""Times lungo serve beside llama.cpp's server, and what a cached prefix saves and a schema costs. Exits 1 on a miss."""

import argparse
import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from peer import LUNGO, ROOT, LlamaCpp, run
from servers import Json, Server, events, serving

THREADS = 2
CLIENTS = 16
REQUESTS_EACH = 2
TOKENS_IN = 512
TOKENS_OUT = 128
# llama.cpp's defaults, spelled out for both.
SAMPLING = {"temperature": 0.8, "top_k": 40, "top_p": 0.95, "min_p": 0.05}
# Its defaults, and the settings that can beat them. Its best throughput and its best latency both count.
PEER_SETTINGS = [[], ["--flash-attn", "off"]]
PERSON = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": 40},
        "age": {"type": "integer", "minimum": 0, "maximum": 120},
        "email": {"type": "string", "pattern": "^[a-z.]{1,20}@[a-z]{1,12}\\.com$"},
        "role": {"enum": ["engineer", "teacher", "doctor"]},
        "about": {"type": "string"},
    },
    "required": ["name", "age", "email", "role", "about"],
}
# It cannot end within the tokens that are timed.
PEOPLE = {"type": "array", "items": PERSON, "minItems": 50}


@dataclass(frozen=True)
class Timing:
    first_token: float
    decoding: float


class Prompts:
    """Stretches of prose, each behind its own first tokens, so that no cache has seen it."""

    def __init__(self, model: Path) -> None:
        self.prose = 8 * json.loads(run(LUNGO, "tokenize", model, "--file", ROOT / "fixtures/real/prose.txt"))
        self.random = random.Random(0)

    def fresh(self, length: int) -> list[int]:
        start = self.random.randrange(len(self.prose) - length)
        return [*self.random.sample(range(1000, 30000), 2), *self.prose[start : start + length - 2]]


def complete(server: Server, prompt: list[int] | str, tokens: int, **more: object) -> Timing:
    body: Json = {"prompt": prompt, "max_tokens": tokens, "ignore_eos": True, "seed": 1, **SAMPLING, **more}
    start = time.perf_counter()
    with server.post(
        "/v1/completions", {**body, "stream": True, "stream_options": {"include_usage": True}}
    ) as response:
        arrivals = [(time.perf_counter(), event) for event in events(response)]
    if arrivals[-1][1]["usage"]["completion_tokens"] != tokens:
        sys.exit(f"A reply did not have {tokens} tokens: {arrivals[-1][1]}")
    return Timing(arrivals[0][0] - start, arrivals[-1][0] - arrivals[0][0])


def under_load(server: Server, prompts: Prompts) -> tuple[float, float]:
    """Tokens in and out for each second, and the 95th percentile of the time to the first token."""
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda prompt: complete(server, prompt, 16), [prompts.fresh(32) for _ in range(CLIENTS)]))
        work = [[prompts.fresh(TOKENS_IN) for _ in range(REQUESTS_EACH)] for _ in range(CLIENTS)]
        start = time.perf_counter()
        each = list(clients.map(lambda own: [complete(server, prompt, TOKENS_OUT) for prompt in own], work))
        seconds = time.perf_counter() - start
    waits = [timing.first_token for own in each for timing in own]
    return len(waits) * (TOKENS_IN + TOKENS_OUT) / seconds, quantiles(waits, n=20, method="inclusive")[-1]


def prefix_times(server: Server, prompts: Prompts) -> tuple[float, float]:
    """To the first token behind a new prefix and a known one, each followed by a new question."""
    pairs = []
    for _ in range(3):
        prefix = prompts.fresh(2000)
        pairs.append([complete(server, prefix + prompts.fresh(24), 1).first_token for _ in range(2)])
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def schema_ratio(server: Server, streams: int, pairs: int) -> float:
    """Decoding speed with the schema over that without. Speculation is off, since JSON repeats itself."""
    prompt = "Fifty people as JSON, each with name, age, email, role and about:\n"

    def seconds(seed: int, **more: object) -> float:
        def one(stream: int) -> float:
            return complete(
                server, prompt, TOKENS_OUT, seed=seed * streams + stream, speculation=False, **more
            ).decoding

        with ThreadPoolExecutor(streams) as clients:
            return median(clients.map(one, range(streams)))

    held = {"type": "json_schema", "json_schema": {"name": "people", "schema": PEOPLE}}
    ratios = [seconds(seed) / seconds(seed, response_format=held, ignore_eos=False) for seed in range(1 + pairs)]
    return median(ratios[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-cpp", type=Path, required=True, help="a tree with llama-server in build/bin")
    peer = LlamaCpp(parser.parse_args().llama_cpp)
    model = peer.gguf("360M", "Q8_0")
    slots = ("--parallel", CLIENTS, "--ctx-size", CLIENTS * 768, "--threads", THREADS, "--threads-batch", THREADS)
    theirs, ours = [], []
    for settings in PEER_SETTINGS:
        with serving(peer.program("llama-server"), "--model", model, *slots, *settings) as server:
            theirs.append(under_load(server, Prompts(model)))
        with serving(LUNGO, "serve", model, "--threads", THREADS, "--no-idle-tuning") as server:
            ours.append(under_load(server, Prompts(model)))
        for name, (rate, wait) in ((" ".join(["llama.cpp", *settings]), theirs[-1]), ("Lungo", ours[-1])):
            print(f"{name}: {rate:.0f} tokens/s, p95 time to first token {wait:.1f} s", flush=True)
    with serving(LUNGO, "serve", model, "--threads", THREADS, "--no-idle-tuning") as server:
        cold, warm = prefix_times(server, Prompts(model))
        # One short reply's speed drifts by more than a schema costs.
        schema = {streams: schema_ratio(server, streams, pairs) for streams, pairs in ((1, 21), (CLIENTS, 3))}
    rows = [
        ("Throughput, over llama.cpp's", median(rate for rate, _ in ours) / max(rate for rate, _ in theirs), 1.5),
        ("llama.cpp's p95 time to first token, over ours", min(w for _, w in theirs) / median(w for _, w in ours), 1),
        (f"First token on a cold prefix ({cold:.2f} s), over a cached one ({warm:.3f} s)", cold / warm, 10),
        *((f"Decoding {streams} with a schema, over without", ratio, 0.9) for streams, ratio in schema.items()),
    ]
    for name, ratio, target in rows:
        print(f"{name}: {ratio:.2f} (target {target}){'' if ratio >= target else ' MISSED'}")
    sys.exit(any(ratio < target for _, ratio, target in rows))


if __name__ == "__main__":
    main()
