"""Logits of real models from `transformers` in F32, and the distance between two sets of logits."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

ROOT = Path(__file__).resolve().parent.parent
PROSE_TOKENS = 512

Floats = npt.NDArray[np.float64]


def prose_ids(model: str) -> list[int]:
    text = (ROOT / "fixtures/real/prose.txt").read_text(encoding="utf-8")
    ids: list[int] = Tokenizer.from_pretrained(model).encode(text).ids
    if len(ids) < PROSE_TOKENS:
        raise ValueError(f"The prose has only {len(ids)} tokens.")
    return ids[:PROSE_TOKENS]


def logits(model: str | Path, ids: list[int]) -> Floats:
    """A path is a GGUF file, whose weights `transformers` dequantises."""
    if isinstance(model, Path):
        network = AutoModelForCausalLM.from_pretrained(model.parent, gguf_file=model.name, dtype=torch.float32)
    else:
        network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    with torch.no_grad():
        return np.asarray(network.eval()(torch.tensor([ids])).logits[0].numpy(), dtype=np.float64)


def log_softmax(values: Floats) -> Floats:
    shifted = values - values.max(axis=1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


def mean_kl(reference: Floats, actual: Floats) -> float:
    p, q = log_softmax(reference), log_softmax(actual)
    return float((np.exp(p) * (p - q)).sum(axis=1).mean())
