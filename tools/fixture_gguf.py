"""Writes a `transformers` model as GGUF, with the keys, names and row order of llama.cpp's converter."""

import json
import math
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Blocks = tuple[NDArray[Any], Any]  # A tensor's stored form, and its GGMLQuantizationType.


def architecture(config: Any) -> str:
    return "llama" if config.model_type == "mistral" else str(config.model_type)


def interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """Moves each head's row i + size / 2 to just after row i, so that neighbours rotate together."""
    order = np.arange(len(rows)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
    return rows[order]


def gguf_name(config: Any, name: str) -> str:
    arch = next(key for key, value in gguf.MODEL_ARCH_NAMES.items() if value == architecture(config))
    names = gguf.get_tensor_name_map(arch, config.num_hidden_layers)
    return str(names.get_name(name, try_suffixes=(".weight", ".bias")))


def gguf_layout(config: Any, name: str, tensor: NDArray[Any]) -> NDArray[Any]:
    if config.model_type == "gpt2" and ".c_" in name:
        return np.ascontiguousarray(tensor.T)
    if architecture(config) == "llama" and ".q_proj." in name:
        return interleave(tensor, config.num_attention_heads)
    if architecture(config) == "llama" and ".k_proj." in name:
        return interleave(tensor, config.num_key_value_heads)
    return tensor


def llama3_divisors(rope: dict[str, Any], head_size: int) -> Floats:
    frequencies = rope["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
    turns = rope["original_max_position_embeddings"] * frequencies / (2 * math.pi)
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), dtype=np.float32)


def add_rope(writer: Any, rope: dict[str, Any], head_size: int) -> None:
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] in ("linear", "yarn"):
        writer.add_rope_scaling_type(gguf.RopeScalingType(rope["rope_type"]))
        writer.add_rope_scaling_factor(rope["factor"])
    if rope["rope_type"] == "yarn":
        writer.add_rope_scaling_orig_ctx_len(rope["original_max_position_embeddings"])
        for option, key in [("attention_factor", "attn_factor"), ("beta_fast",) * 2, ("beta_slow",) * 2]:
            if option in rope:
                writer.add_float32(f"{writer.arch}.rope.scaling.yarn_{key}", rope[option])
        if "truncate" in rope:
            writer.add_bool(f"{writer.arch}.rope.scaling.yarn_truncate", rope["truncate"])
    if rope["rope_type"] == "llama3":
        writer.add_tensor("rope_freqs.weight", llama3_divisors(rope, head_size))


def add_sizes(writer: Any, config: Any) -> None:
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_head_count(config.num_attention_heads)
    if config.model_type == "gpt2":
        writer.add_feed_forward_length(4 * config.hidden_size)
        writer.add_layer_norm_eps(config.layer_norm_epsilon)
        return
    head_size = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    if hasattr(config, "head_dim"):
        writer.add_key_length(head_size)
        writer.add_value_length(head_size)
    if architecture(config) == "llama":
        writer.add_vocab_size(config.vocab_size)
        writer.add_rope_dimension_count(head_size)
    add_rope(writer, config.rope_parameters, head_size)
    # The converter drops these families' windows. They go under the keys that it uses for other families.
    if getattr(config, "sliding_window", None):
        writer.add_sliding_window(config.sliding_window)
        if hasattr(config, "layer_types"):
            writer.add_sliding_window_pattern([kind == "sliding_attention" for kind in config.layer_types])


def add_text(writer: Any, folder: Path, rows: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    spellings = {token_id: token for token, token_id in tokenizer["model"]["vocab"].items()}
    kinds = dict.fromkeys(spellings, gguf.TokenType.NORMAL)
    kinds |= {token["id"]: gguf.TokenType.CONTROL for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list([spellings.get(i, f"[PAD{i}]") for i in range(rows)])
    writer.add_token_types([kinds.get(i, gguf.TokenType.UNUSED) for i in range(rows)])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    generation = json.loads((folder / "generation_config.json").read_text())
    if "temperature" in generation:
        writer.add_sampling_top_k(generation["top_k"])
        writer.add_sampling_top_p(generation["top_p"])
        writer.add_sampling_temp(generation["temperature"])


def write_out(writer: Any) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_gguf(file: Path, folder: Path, config: Any, tensors: dict[str, Blocks], parts: int = 1) -> None:
    """Takes tensors under their `transformers` names, and the tokenizer from `folder`."""
    per_part = math.ceil(len(tensors) / parts) if parts > 1 else 0
    writer = gguf.GGUFWriter(file, architecture(config), split_max_tensors=per_part)
    writer.add_type("model")
    add_sizes(writer, config)
    add_text(writer, folder, config.vocab_size)
    for name, (stored, kind) in tensors.items():
        writer.add_tensor(gguf_name(config, name), gguf_layout(config, name, stored), raw_dtype=kind)
    write_out(writer)


def as_f32(tensors: dict[str, Floats]) -> dict[str, Blocks]:
    return {name: (tensor, gguf.GGMLQuantizationType.F32) for name, tensor in tensors.items()}


def encode(matrix: Floats, type_name: str, random: np.random.Generator) -> Blocks:
    """The `gguf` package cannot quantise to K types, so those get random blocks of the matrix's spread."""
    kind = gguf.GGMLQuantizationType[type_name]
    if not type_name.endswith("_K"):
        return gguf.quantize(matrix, kind), kind
    block_elements, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    blocks = random.integers(0, 256, (matrix.size // block_elements, block_bytes), dtype=np.uint8)
    # Where the halves lie, and a ratio of minimum to scale that centres the weights on zero.
    at, halves = {"Q4_K": (0, [1.0, 7.5]), "Q5_K": (0, [1.0, 15.5]), "Q6_K": (208, [1.0])}[type_name]
    scales = random.uniform(0.5, 1.5, (len(blocks), 1)) * halves
    for _ in range(2):
        blocks[:, at : at + 2 * len(halves)] = scales.astype("<f2").view(np.uint8)
        scales *= matrix.std() / gguf.dequantize(blocks, kind).std()
    return blocks.reshape(len(matrix), -1), kind
