"""Seeded random models that are big enough for the real kernels, and their logits from `transformers`."""

import copy
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModelForCausalLM

Options = dict[str, Any]
Weights = dict[str, Any]
Logits = npt.NDArray[np.float32]

DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16, "f16": torch.float16}
CONTEXT = 1024
BLOCK = 32


@dataclass(frozen=True)
class Family:
    name: str
    options: Options
    mistake: Options  # Other settings, which must move the logits.


def rope(theta: float) -> Options:
    return {"rope_parameters": {"rope_type": "default", "rope_theta": theta}}


def families(tiny: bool) -> list[Family]:
    width, head, layers, window = (64, 16, 2, 9) if tiny else (1024, 128, 3, 200)
    # No tile's height divides the vocabulary.
    common = {"vocab_size": 101 if tiny else 5003, "bos_token_id": 0, "eos_token_id": 2}
    llama = common | rope(10000.0) | {"num_hidden_layers": layers, "max_position_embeddings": CONTEXT}
    llama |= {"hidden_size": width, "intermediate_size": width * 5 // 2, "tie_word_embeddings": False}

    def heads(size: int, group: int) -> Options:
        return {"head_dim": size, "num_attention_heads": width // size, "num_key_value_heads": width // size // group}

    windowed = {"use_sliding_window": True, "sliding_window": window, "max_window_layers": 1}
    gpt2 = {"n_embd": width, "n_layer": layers, "n_head": 2 * width // head, "n_positions": CONTEXT}
    return [
        Family("llama", llama | heads(head, 4), rope(100000.0)),
        Family("qwen3", llama | heads(head, 2) | {"tie_word_embeddings": True}, rope(100000.0)),
        Family("qwen2", llama | heads(head // 2, 8) | windowed, {"sliding_window": 2 * window}),
        Family("gpt2", common | gpt2, {"scale_attn_weights": False}),
    ]


def through_blocks(matrix: Any, kind: str) -> Any:
    """The values that Q8_0 or Q4_0 keeps of a matrix, by the rules of GGUF's reference quantiser."""
    blocks = matrix.reshape(-1, BLOCK)
    extreme = blocks.gather(1, blocks.abs().argmax(1, keepdim=True))
    scale = extreme.abs() / 127 if kind == "q8_0" else extreme / -8
    scaled = blocks * torch.where(scale == 0, 0, 1 / scale)
    if kind == "q8_0":
        levels = (scaled + scaled.sign() * float(np.nextafter(np.float32(0.5), np.float32(0)))).trunc()
    else:
        levels = (scaled + 8.5).trunc().clamp(max=15) - 8
    return (levels * scale.half().float()).reshape(matrix.shape)


class Model:
    def __init__(self, family: Family, tokens: int, device: str) -> None:
        self.family, self.device = family, device
        seed = zlib.crc32(family.name.encode())
        self.ids: list[int] = np.random.default_rng(seed).integers(family.options["vocab_size"], size=tokens).tolist()
        self._networks: dict[str, Any] = {}
        network = self._network("f32", {})
        self.config = copy.deepcopy(network.config)
        self.config.architectures = [type(network).__name__]
        # On the CPU, so that every machine has the same weights.
        generator = torch.Generator().manual_seed(seed)
        self.weights: Weights = {
            name: self._scaled(name, torch.randn(parameter.shape, generator=generator))
            for name, parameter in network.named_parameters()
        }

    def _is_transposed(self, name: str) -> bool:
        return self.family.name == "gpt2" and ".h." in name

    def _scaled(self, name: str, values: Any) -> Any:
        """Each layer's output is about as large as its input, and the logits spread over several units."""
        if name.endswith(".bias"):
            return 0.5 * values
        if values.ndim == 1:
            return 1 + 0.4 * values
        if any(part in name for part in ("embed_tokens", "wte", "wpe", "lm_head")):
            return 2 * values / values.shape[1] ** 0.5
        return values / values.shape[0 if self._is_transposed(name) else 1] ** 0.5

    def _network(self, dtype: str, changes: Options) -> Any:
        key = f"{dtype} {changes}"
        if key not in self._networks:
            config = AutoConfig.for_model(self.family.name, **copy.deepcopy(self.family.options | changes))
            # Eager attention is plain F32 arithmetic. In BF16 it would round the scores, and make a lax limit.
            attention = "eager" if dtype == "f32" else "sdpa"
            with torch.device(self.device):
                network = AutoModelForCausalLM.from_config(config, dtype=DTYPES[dtype], attn_implementation=attention)
            self._networks[key] = network.eval()
        return self._networks[key]

    def save(self, folder: Path, dtype: str) -> None:
        self.config.save_pretrained(folder)
        stored = {name: tensor.to(DTYPES[dtype]) for name, tensor in self.weights.items()}
        save_file(stored, folder / "model.safetensors", metadata={"format": "pt"})

    def rounded(self, dtype: str) -> Weights:
        return {name: tensor.to(DTYPES[dtype]).float() for name, tensor in self.weights.items()}

    def quantised(self, kind: str) -> Weights:
        """From BF16. Vectors and position tables stay as they are."""
        weights = self.rounded("bf16")
        for name, tensor in weights.items():
            if tensor.ndim == 2 and "wpe" not in name:
                transposed = self._is_transposed(name)
                weights[name] = through_blocks(tensor.T, kind).T if transposed else through_blocks(tensor, kind)
        return weights

    def logits(self, weights: Weights, dtype: str = "f32", changes: Options | None = None) -> Logits:
        network = self._network(dtype, changes or {})
        with torch.no_grad(), torch.nn.attention.sdpa_kernel(self._attention_backends()):
            for name, parameter in network.named_parameters():
                parameter.copy_(weights[name])
            output = network(torch.tensor([self.ids], device=self.device), use_cache=False)
        return np.asarray(output.logits[0].float().cpu().numpy(), dtype=np.float32)

    @staticmethod
    def _attention_backends() -> list[Any]:
        """Without cuDNN's, which takes a second to build for each shape."""
        backends = torch.nn.attention.SDPBackend
        return [backends.FLASH_ATTENTION, backends.EFFICIENT_ATTENTION, backends.MATH]


def mean_kl(reference: Logits, actual: Logits) -> float:
    if reference.shape != actual.shape:
        raise ValueError(f"The logits have the shape {actual.shape}, not {reference.shape}.")
    p, q = (torch.from_numpy(logits).double().log_softmax(-1) for logits in (reference, actual))
    return float((p.exp() * (p - q)).sum(-1).mean())
