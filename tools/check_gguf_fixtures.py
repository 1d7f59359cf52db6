"""Has llama.cpp run each GGUF fixture, and compares it with the stored reference. Exits 1 if any differs."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

from peer import ROOT, LlamaCpp
from servers import Server, serving

KL_LIMIT = 1e-5
QUANTISED_KL_LIMIT = 6e-3
# llama.cpp takes GELU's tanh form, from a table of 16-bit floats.
RETRIEVAL_LIMIT = 2e-3
# What llama.cpp does not implement for these architectures.
WITHOUT_WINDOW = ("mistral", "qwen2-window")
NOT_COMPARABLE = {"llama-rope-yarn-options": "no YaRN options", "bert-reranker": "no second segment"}


def mean_kl(server: Server, folder: Path) -> float:
    tokens, logits = json.loads((folder / "tokens.json").read_text()), np.load(folder / "logits.npy").astype(float)
    if folder.name in WITHOUT_WINDOW:
        # A window hides nothing until it is full.
        logits = logits[: json.loads((folder / "config.json").read_text())["sliding_window"]]
    expected = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    actual = np.full_like(expected, -np.inf)
    for i, row in enumerate(actual):
        # The bias keeps the reply from being half a character, for which no probabilities are given.
        body = {"prompt": tokens[: i + 1], "n_predict": 1, "n_probs": len(row), "logit_bias": [[70, 1000]]}
        for entry in server.ask("/completion", body)["completion_probabilities"][0]["top_logprobs"]:
            row[entry["id"]] = entry["logprob"]
    return float((np.exp(expected) * (expected - actual)).sum(axis=1).mean())


def retrieval_error(server: Server, folder: Path) -> float:
    given = json.loads((folder.parent / "texts.json").read_text())
    texts, expected = given["texts"][:3], np.load(folder / "expected.npy")[:3]
    if folder.name.endswith("embedder"):
        actual = np.array([each["embedding"] for each in server.ask("/v1/embeddings", {"input": texts})["data"]])
    else:
        results = server.ask("/v1/rerank", {"query": given["query"], "documents": texts})["results"]
        actual = np.array([[each["relevance_score"]] for each in sorted(results, key=lambda each: each["index"])])
        actual = actual if folder.name.startswith("qwen") else 1 / (1 + np.exp(-actual))
    return float(np.abs(actual - expected).max())


def error_and_limit(program: Path, file: Path) -> tuple[float, float]:
    folder = file.parent
    exact = (program, "-m", file, "-np", 1, "-fa", "off", "-ctk", "f32", "-ctv", "f32")
    if (folder / "logits.npy").exists():
        limit = QUANTISED_KL_LIMIT if folder.name.endswith(("mxfp4", "mixed-types")) else KL_LIMIT
        with serving(*exact, "-c", 256) as server:
            return mean_kl(server, folder), limit
    with serving(*exact, "-c", 512, "--embeddings" if folder.name.endswith("embedder") else "--reranking") as server:
        return retrieval_error(server, folder), RETRIEVAL_LIMIT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-cpp", type=Path, required=True)
    program = LlamaCpp(parser.parse_args().llama_cpp).program("llama-server")
    failed = False
    for file in sorted(
        file for kind in ("models", "families", "retrieval") for file in ROOT.glob(f"fixtures/{kind}/*/model.gguf")
    ):
        name, (error, limit) = file.parent.name, error_and_limit(program, file)
        if name in NOT_COMPARABLE:
            print(f"{name}: runs, but is not compared, as llama.cpp has {NOT_COMPARABLE[name]}", flush=True)
            continue
        agrees = error <= limit
        failed |= not agrees
        print(f"{name}: {error:.1e}, limit {limit:.0e}: {'agrees' if agrees else 'DIFFERS'}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
