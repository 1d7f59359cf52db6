"""The bytes that a model's work needs, from its GGUF file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gguf import GGUFReader

F16_BYTES = 2


@dataclass(frozen=True)
class Footprint:
    weight_bytes: int
    kv_bytes_per_token: int

    def bytes_at(self, cached_tokens: int) -> int:
        """What is in use, and also what a decode step reads, since SmolLM2's embedding is its output head too."""
        return self.weight_bytes + cached_tokens * self.kv_bytes_per_token


@cache
def footprint(model: Path) -> Footprint:
    tensors = GGUFReader(model).tensors
    kv_width = sum(int(t.shape[1]) for t in tensors if t.name.endswith((".attn_k.weight", ".attn_v.weight")))
    return Footprint(sum(int(tensor.n_bytes) for tensor in tensors), kv_width * F16_BYTES)
