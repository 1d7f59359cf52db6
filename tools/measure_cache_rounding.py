"""Prints what rounding keys and values as a q8_0 cache does costs `transformers`, for QuantisedCacheTest."""

import json
from functools import partial
from typing import Any
from unittest.mock import patch

import torch

from reference_logits import ROOT, logits, mean_kl

ATTENTION = torch.nn.functional.scaled_dot_product_attention


def rounded(heads: torch.Tensor, largest_code: int) -> torch.Tensor:
    blocks = []
    for block in heads.split(32, -1):
        peak = block.abs().amax(-1, keepdim=True)
        blocks.append((block * (largest_code / peak.clamp(min=1e-30))).round() * (peak / largest_code).half().float())
    return torch.cat(blocks, -1)


def attend(largest_code: int, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, **options: Any) -> torch.Tensor:
    return ATTENTION(q, rounded(k, largest_code), rounded(v, largest_code), **options)


def main() -> None:
    for name in ("mistral", "qwen3", "gpt2"):
        folder = ROOT / "fixtures/models" / name
        ids = json.loads((folder / "tokens.json").read_text(encoding="utf-8"))
        exact = logits(str(folder), ids)
        for bits in (8, 7):
            with patch("torch.nn.functional.scaled_dot_product_attention", partial(attend, 2 ** (bits - 1) - 1)):
                print(f"{name}, {bits} bits: mean KL {mean_kl(exact, logits(str(folder), ids)):.2e}")


if __name__ == "__main__":
    main()
