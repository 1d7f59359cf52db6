"""Times 1,000 texts of mixed lengths through all-MiniLM-L6-v2, against ONNX Runtime. Exits 1 on a miss in F32."""

import argparse
import base64
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from peer import LUNGO, ROOT
from servers import Server, serving

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
THREADS = 2
PRECISIONS = {
    "F32": ("onnx/model.onnx", ("--kv-type", "f32")),
    "8 bits": ("onnx/model_quantized.onnx", ("--quantize", "q8_0")),
}


def mixed_texts() -> list[str]:
    """From 3 to 180 words, evenly on a logarithmic scale."""
    words, draw = (ROOT / "fixtures/real/prose.txt").read_text().split(), random.Random(1)
    spans = [(draw.randrange(len(words) - 180), round(3 * 60 ** draw.random())) for _ in range(1000)]
    return [" ".join(words[start : start + length]) for start, length in spans]


def by_onnx(session: Any, tokenizer: Any, batch: int, texts: list[str]) -> Any:
    """Sorted by length, so that it pads as little as it can."""
    encoded = [each.ids for each in tokenizer.encode_batch(texts)]
    order = np.argsort([len(ids) for ids in encoded])
    vectors = np.zeros((len(texts), 384), np.float32)
    for chosen in np.array_split(order, range(batch, len(texts), batch)):
        longest = len(encoded[chosen[-1]])
        ids = np.array([encoded[i] + [0] * (longest - len(encoded[i])) for i in chosen])
        mask = (ids > 0).astype(np.int64)
        hidden = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        vectors[chosen] = np.matmul(mask[:, None].astype(np.float32), hidden)[:, 0]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def by_lungo(server: Server, texts: list[str]) -> Any:
    answer = server.ask("/v1/embeddings", {"input": texts, "encoding_format": "base64"})
    return np.array([np.frombuffer(base64.b64decode(each["embedding"]), "<f4") for each in answer["data"]])


def rate(embed: Callable[[list[str]], Any], texts: list[str]) -> float:
    # The other side's threads may still be spinning.
    time.sleep(0.5)
    start = time.perf_counter()
    embed(texts)
    return len(texts) / (time.perf_counter() - start)


def compare(precision: str, texts: list[str], rounds: int) -> tuple[float, Any, Any]:
    file, flags = PRECISIONS[precision]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", file), options)
    tokenizer = Tokenizer.from_pretrained(MODEL)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    batch = max((1, 4, 8, 32), key=lambda size: rate(partial(by_onnx, session, tokenizer, size), texts))
    peer = partial(by_onnx, session, tokenizer, batch)
    with serving(LUNGO, "serve", MODEL, "-t", THREADS, "--no-idle-tuning", *flags) as server:
        own = partial(by_lungo, server)
        vectors = own(texts), peer(texts)
        pairs = [(rate(own, texts), rate(peer, texts)) for _ in range(rounds)]
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (median(side) for side in zip(*pairs, strict=True))
    print(
        f"{precision}: {ours:.0f} texts/s, ONNX Runtime {theirs:.0f} in batches of {batch}; "
        f"ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )
    return median(ratios), *vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    texts, rounds = mixed_texts(), parser.parse_args().rounds
    (ratio, own, exact), (_, *quantised) = (compare(precision, texts, rounds) for precision in PRECISIONS)
    cosines = [float((vectors * exact).sum(axis=1).min()) for vectors in (own, *quantised)]
    print(
        "least cosine to ONNX Runtime in F32: Lungo {:.6f}, and in 8 bits {:.4f}; itself in 8 bits {:.4f}".format(
            *cosines
        )
    )
    sys.exit(ratio < 1 or cosines[0] < 0.9999)


if __name__ == "__main__":
    main()
