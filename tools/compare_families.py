"""Times a hybrid model and one with experts against llama.cpp, on random weights at real shapes. Exits 1 on a miss."""

import argparse
import sys
from pathlib import Path
from statistics import median

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from fixture_gguf import encode, write_out
from fixture_gguf_families import add_decoder, begin, converted
from peer import LlamaCpp, work_folder
from speed_table.lungo import Work, bench
from speed_table.peers import Mainline

THREADS = 2
ROPE = {"rope_type": "default", "rope_theta": 1e7, "partial_rotary_factor": 0.25, "mrope_section": [11, 11, 10]}
MODELS = {
    "Qwen3.5-0.8B": AutoConfig.for_model(
        "qwen3_5_text",
        hidden_size=1024,
        intermediate_size=3584,
        num_hidden_layers=24,
        num_attention_heads=8,
        num_key_value_heads=2,
        linear_num_value_heads=16,
        tie_word_embeddings=True,
        rope_parameters=ROPE,
    ),
    # Six of its 48 layers, and an eighth of its vocabulary, so that the head keeps its share of the work.
    "Qwen3-30B-A3B": AutoConfig.for_model("qwen3_moe", num_hidden_layers=6, head_dim=128, vocab_size=18992),
}


def random_file(name: str, kind: str) -> Path:
    """Made on first use, and kept. Large embeddings keep tokens apart, so that they choose different experts."""
    path, config, random = work_folder() / f"{name}-{kind}.gguf", MODELS[name], np.random.default_rng(1)
    if path.exists():
        return path
    with torch.device("meta"):
        shapes = {key: tuple(value.shape) for key, value in AutoModelForCausalLM.from_config(config).named_parameters()}
    writer = begin(path.with_suffix(".partial"), config)
    add_decoder(writer, config)
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config.vocab_size)
    for key, shape in shapes.items():
        for own, zeros in converted(config, key, np.zeros(shape, np.float32)):
            if zeros.ndim == 1:
                writer.add_tensor(own, np.full_like(zeros, -0.1 if own.endswith("ssm_a") else 1))
            elif "conv1d" in own or "gate_inp" in own:
                writer.add_tensor(own, random.normal(0, zeros.shape[-1] ** -0.5, zeros.shape).astype(np.float32))
            else:
                spread = 1 if "embd" in own else 0.3 / zeros.shape[-1] ** 0.5
                rows, stored = encode(
                    random.normal(0, spread, (1021, zeros.shape[-1])).astype(np.float32), kind, random
                )
                writer.add_tensor(own, rows[random.integers(len(rows), size=zeros.shape[:-1])], raw_dtype=stored)
    write_out(writer)
    return path.with_suffix(".partial").rename(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-cpp", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    peers = [Mainline(LlamaCpp(arguments.llama_cpp), flash) for flash in (0, 1)]
    missed = False
    for file in (random_file(name, kind) for name in MODELS for kind in ("Q8_0", "Q4_K")):
        for test, work in [
            ("prefill 512", Work(file, threads=THREADS, prompt=512, repeats=1)),
            ("decode 64", Work(file, threads=THREADS, generated=64, repeats=2)),
        ]:
            peer = max(peers, key=lambda each: each.rate(work))
            pairs = [(bench(work), peer.rate(work)) for _ in range(arguments.rounds)]
            ratios = [own / theirs for own, theirs in pairs]
            missed |= median(ratios) < 1
            own, theirs = (median(side) for side in zip(*pairs, strict=True))
            print(
                f"{file.stem}, {test}: {own:.1f} tokens/s, {peer.name} {theirs:.1f}; ratio {median(ratios):.2f} "
                f"({min(ratios):.2f} to {max(ratios):.2f}){' MISSED' if median(ratios) < 1 else ''}",
                flush=True,
            )
    sys.exit(missed)


if __name__ == "__main__":
    main()
