"""GGUF for the families with experts, recurrences or layers of several kinds, as llama.cpp's converter writes it."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from fixture_gguf import Floats, add_rope, add_text, interleave, write_out

ARCHITECTURES = {
    "mixtral": "llama",
    "qwen3_moe": "qwen3moe",
    "qwen3_5_text": "qwen35",
    "qwen3_5_moe_text": "qwen35moe",
    "gemma3_text": "gemma3",
    "gemma4_text": "gemma4",
    "gpt_oss": "gpt-oss",
    "xlm-roberta": "bert",
}
# Where the library's table of names needs help.
RENAMED = {
    "dt_bias": "ssm_dt.bias",
    "sinks": "attn_sinks.weight",
    "layer_scalar": "layer_output_scale.weight",
    "router.scale": "ffn_gate_inp.scale",
    "per_expert_scale": "ffn_down_exps.scale",
    "experts.gate_up_proj": "ffn_gate_up_exps.weight",
    "experts.gate_up_proj_bias": "ffn_gate_up_exps.bias",
    "experts.down_proj": "ffn_down_exps.weight",
    "experts.down_proj_bias": "ffn_down_exps.bias",
    "mlp.gate.weight": "ffn_gate_inp.weight",
}
Tensors = Iterator[tuple[str, Floats]]


def architecture(config: Any) -> str:
    return ARCHITECTURES.get(config.model_type, config.model_type)


def renamed(config: Any, name: str) -> str:
    for ending, own in RENAMED.items():
        if name.endswith("." + ending):
            return f"blk.{name.split('.')[2]}.{own}"
    arch = next(key for key, value in gguf.MODEL_ARCH_NAMES.items() if value == architecture(config))
    found = gguf.get_tensor_name_map(arch, config.num_hidden_layers).get_name(name, try_suffixes=(".weight", ".bias"))
    assert found, name
    return str(found)


def tiled(config: Any, name: str, tensor: Floats) -> Floats:
    """Value heads go from grouped by key head to taking the key heads in turn."""
    heads = np.arange(config.linear_num_value_heads).reshape(config.linear_num_key_heads, -1).T.ravel()
    columns = (heads[:, None] * config.linear_value_head_dim + np.arange(config.linear_value_head_dim)).ravel()
    if "attn_qkv" in name or "ssm_conv1d" in name:
        return np.asarray(np.concatenate([tensor[: -len(columns)], tensor[-len(columns) :][columns]])).squeeze()
    if "ssm_out" in name:
        return np.asarray(tensor[:, columns])
    if "attn_gate" in name:
        return np.asarray(tensor[columns])
    return tensor[heads] if re.search(r"ssm_(a|dt|beta)", name) else tensor


def converted(config: Any, stored: str, tensor: Floats) -> Tensors:
    arch, name = architecture(config), renamed(config, stored)
    if arch in ("gemma3", "qwen35", "qwen35moe") and name.endswith("_norm.weight") and "ssm_norm" not in name:
        tensor = tensor + 1
    if arch.startswith("qwen35"):
        tensor = tiled(config, name, -np.exp(tensor) if name.endswith("ssm_a") else tensor)
    if arch in ("llama", "granite", "smollm3") and re.search(r"attn_[qk]\.", name):
        tensor = interleave(tensor, config.num_attention_heads if "attn_q" in name else config.num_key_value_heads)
    if arch == "gpt-oss" and name.endswith("_exps.weight"):
        tensor = tensor.transpose(0, 2, 1)
    if "gate_up_exps" in name and arch != "gemma4":
        gate, up = (tensor[:, ::2], tensor[:, 1::2]) if arch == "gpt-oss" else np.split(tensor, 2, axis=1)
        yield name.replace("gate_up", "gate"), gate
        yield name.replace("gate_up", "up"), up
    else:
        yield name, tensor.ravel() if "gate_inp_shexp" in name else tensor


def add_heads(writer: Any, config: Any) -> int:
    size = int(getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(size)
    writer.add_value_length(size)
    writer.add_feed_forward_length(getattr(config, "intermediate_size", 0) or config.moe_intermediate_size)
    return size


def add_gemma4(writer: Any, config: Any) -> None:
    layers = [config.per_layer_config[i] for i in range(config.num_hidden_layers)]
    local, whole = layers[0].head_dim, layers[-1].head_dim
    doubled = [config.use_double_wide_mlp and mode == "reuse" for mode in config.kv_sharing_modes]
    writer.add_feed_forward_length([config.intermediate_size * (1 + twice) for twice in doubled])
    writer.add_head_count_kv([layer.num_key_value_heads for layer in layers])
    for key in ("attention.key_length", "attention.value_length", "rope.dimension_count"):
        writer.add_uint32(f"gemma4.{key}", whole)
        writer.add_uint32(f"gemma4.{key}_swa", local)
    writer.add_uint32("gemma4.attention.shared_kv_layers", config.num_kv_shared_layers)
    writer.add_uint32("gemma4.embedding_length_per_layer_input", config.hidden_size_per_layer_input)
    writer.add_sliding_window_pattern([kind == "sliding_attention" for kind in config.layer_types])
    turning = int(whole * config.rope_parameters["full_attention"]["partial_rotary_factor"] / 2)
    writer.add_tensor("rope_freqs.weight", np.where(np.arange(whole // 2) < turning, 1, 1e30).astype(np.float32))


def add_delta_net(writer: Any, config: Any) -> None:
    writer.add_ssm_conv_kernel(config.linear_conv_kernel_dim)
    writer.add_ssm_state_size(config.linear_key_head_dim)
    writer.add_ssm_group_count(config.linear_num_key_heads)
    writer.add_ssm_time_step_rank(config.linear_num_value_heads)
    writer.add_ssm_inner_size(config.linear_num_value_heads * config.linear_value_head_dim)
    writer.add_uint32(f"{writer.arch}.full_attention_interval", config.layer_types.index("full_attention") + 1)
    writer.add_rope_dimension_sections([*config.rope_parameters["mrope_section"], 0])


def add_long_rope(writer: Any, config: Any) -> None:
    original = config.original_max_position_embeddings
    growth = math.log(config.max_position_embeddings / original) / math.log(original)
    writer.add_rope_scaling_orig_ctx_len(original)
    writer.add_rope_scaling_attn_factors(math.sqrt(1 + growth))
    for kind in ("long", "short"):
        writer.add_tensor(f"rope_factors_{kind}.weight", np.float32(config.rope_parameters[f"{kind}_factor"]))


def add_decoder(writer: Any, config: Any) -> None:
    arch, rope = writer.arch, config.rope_parameters
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    if arch.startswith("gemma"):
        writer.add_float32(f"{arch}.rope.freq_base_swa", rope["sliding_attention"]["rope_theta"])
        rope = rope["full_attention"]
    add_rope(writer, rope, 0)
    if arch == "gemma4":
        add_gemma4(writer, config)
    else:
        rotated = int(add_heads(writer, config) * rope.get("partial_rotary_factor", 1))
        writer.add_rope_dimension_count(rotated)
        if arch.startswith("qwen35"):
            add_delta_net(writer, config)
    if rope["rope_type"] == "longrope":
        add_long_rope(writer, config)
    for add, options in [
        (writer.add_sliding_window, ["sliding_window"]),
        (writer.add_final_logit_softcapping, ["final_logit_softcapping"]),
        (writer.add_expert_count, ["num_experts"]),
        (writer.add_expert_used_count, ["num_experts_per_tok", "top_k_experts"]),
        (
            writer.add_expert_feed_forward_length,
            ["intermediate_size" if arch == "gpt-oss" else "moe_intermediate_size"],
        ),
        (writer.add_expert_shared_feed_forward_length, ["shared_expert_intermediate_size"]),
        (writer.add_embedding_scale, ["embedding_multiplier"]),
        (writer.add_residual_scale, ["residual_multiplier"]),
        (writer.add_attention_scale, ["attention_multiplier"]),
        (writer.add_logit_scale, ["logits_scaling"]),
    ]:
        for option in options:
            if getattr(config, option, None):
                add(getattr(config, option))


def begin(file: Path, config: Any, positions: int | None = None) -> Any:
    writer = gguf.GGUFWriter(file, architecture(config))
    writer.add_type("model")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(positions or config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_head_count(config.num_attention_heads)
    return writer


def finish(writer: Any, tensors: dict[str, Floats], mxfp4: bool = False) -> None:
    for name, tensor in tensors.items():
        kind = gguf.GGMLQuantizationType["MXFP4" if mxfp4 and name.endswith("_exps.weight") else "F32"]
        writer.add_tensor(name, gguf.quantize(np.ascontiguousarray(tensor), kind), raw_dtype=kind)
    write_out(writer)


def gguf_tensors(config: Any, weights: dict[str, Floats]) -> dict[str, Floats]:
    return dict(pair for name, tensor in weights.items() for pair in converted(config, name, tensor))


def begin_decoder(file: Path, folder: Path, config: Any) -> Any:
    """Takes the tokenizer from `folder`."""
    writer = begin(file, config)
    add_decoder(writer, config)
    add_text(writer, folder, config.vocab_size)
    return writer
