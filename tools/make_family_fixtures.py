"""Writes fixtures/families: a tiny seeded model for each further family, with the logits that `transformers` gives."""

import json
import shutil
import zlib
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
import transformers
from safetensors.numpy import load_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

from fixture_gguf import Floats
from fixture_gguf_families import begin_decoder, finish, gguf_tensors
from make_model_fixtures import (
    FIXTURES,
    SMALL,
    YARN,
    Options,
    Variant,
    assert_moved,
    configure,
    load,
    logits_of,
    rope,
    save,
    without,
    write_json,
    write_text_files,
)

BASE = SMALL | {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 16, "pad_token_id": 1}
PLAIN = without(BASE, "head_dim")
EXPERTS: Options = {"num_experts": 5, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
HYBRID = BASE | rope("default", {"partial_rotary_factor": 0.5, "mrope_section": [2, 1, 1], "mrope_interleaved": True})
HYBRID |= {"linear_key_head_dim": 16, "linear_value_head_dim": 16, "linear_num_key_heads": 3}
HYBRID |= {"num_hidden_layers": 3, "layer_types": ["linear_attention", "full_attention", "linear_attention"]}
# llama.cpp uses this for the lengths of keys too, where the model fixes it at this value.
HYBRID |= {"rms_norm_eps": 1e-6}
LOCAL: Options = {"rope_type": "default", "rope_theta": 100.0}
GEMMA4 = BASE | {
    "sliding_window": 11,
    "global_head_dim": 32,
    "final_logit_softcapping": 4.0,
    "vocab_size_per_layer_input": 300,
    "rope_parameters": {
        "sliding_attention": LOCAL,
        "full_attention": {"rope_type": "proportional", "partial_rotary_factor": 0.25, "rope_theta": 500.0},
    },
}
PAIR = ["sliding_attention", "full_attention"]
GPT_OSS = BASE | {"num_local_experts": 4, "num_experts_per_tok": 2, "intermediate_size": 64, "sliding_window": 10}
GPT_OSS |= {"tie_word_embeddings": False}
LONG_ROPE: Options = {"short_factor": [1.1, 1.5, 2.0], "long_factor": [2.0, 4.0, 7.0], "partial_rotary_factor": 0.75}

VARIANTS = {
    "qwen3.5": Variant(
        "qwen3_5_text", HYBRID | {"linear_num_value_heads": 3}, [rope("default", {"partial_rotary_factor": 1.0})]
    ),
    "qwen3.5-moe": Variant(
        "qwen3_5_moe_text",
        without(HYBRID, "intermediate_size")
        | EXPERTS
        | {"linear_num_value_heads": 6, "shared_expert_intermediate_size": 48},
        [{"num_experts_per_tok": 3}],
    ),
    "gemma3": Variant(
        "gemma3_text",
        BASE
        | {"num_hidden_layers": 6, "intermediate_size": 32, "sliding_window": 11, "query_pre_attn_scalar": 16}
        | {
            "rope_parameters": {
                "sliding_attention": LOCAL,
                "full_attention": rope("linear", {"factor": 2.0})["rope_parameters"],
            }
        },
        [{"sliding_window": 12}, {"query_pre_attn_scalar": 32}],
    ),
    "gemma4": Variant(
        "gemma4_text",
        GEMMA4
        | {"num_hidden_layers": 4, "layer_types": 2 * PAIR, "num_kv_shared_layers": 2, "use_double_wide_mlp": True}
        | {"hidden_size_per_layer_input": 8, "intermediate_size": 32},
        [{"sliding_window": 12}, {"final_logit_softcapping": None}],
    ),
    "gemma4-moe": Variant(
        "gemma4_text",
        GEMMA4
        | {
            "layer_types": PAIR,
            "hidden_size_per_layer_input": 0,
            "attention_k_eq_v": True,
            "num_global_key_value_heads": 1,
        }
        | {"enable_moe_block": True, "num_experts": 5, "top_k_experts": 2, "moe_intermediate_size": 32},
        [{"top_k_experts": 3}],
    ),
    "qwen3-moe": Variant("qwen3_moe", BASE | EXPERTS | {"norm_topk_prob": True}, [{"norm_topk_prob": False}]),
    "qwen3-moe-options": Variant("qwen3_moe", BASE | EXPERTS | {"mlp_only_layers": [0]}, [{"norm_topk_prob": True}]),
    "mixtral": Variant("mixtral", BASE | {"num_local_experts": 4}, [{"num_experts_per_tok": 1}]),
    "gpt-oss": Variant(
        "gpt_oss",
        GPT_OSS | rope("yarn", YARN | {"truncate": True}),
        [{"sliding_window": 11}, {"swiglu_limit": 100.0}, {"swiglu_alpha": 1.0}],
    ),
    "gpt-oss-mxfp4": Variant("gpt_oss", GPT_OSS | rope("yarn", YARN | {"truncate": False})),
    "phi3": Variant("phi3", PLAIN | {"original_max_position_embeddings": 256} | rope("longrope", LONG_ROPE)),
    "phi3-long": Variant("phi3", PLAIN | {"original_max_position_embeddings": 32} | rope("longrope", LONG_ROPE)),
    "granite": Variant(
        "granite",
        PLAIN
        | {"embedding_multiplier": 3.0, "residual_multiplier": 0.7, "attention_multiplier": 0.2, "logits_scaling": 1.5},
        [{f"{kind}_multiplier": 1.0} for kind in ("embedding", "residual", "attention")] + [{"logits_scaling": 1.0}],
    ),
    "smollm3": Variant("smollm3", PLAIN | {"num_hidden_layers": 4}, [{"no_rope_layers": [1, 1, 1, 1]}]),
}
# These are saved with a vision tower, as their real checkpoints are.
TOWERS: dict[str, Options] = {
    "qwen3.5": {
        "depth": 1,
        "num_heads": 1,
        "hidden_size": 8,
        "intermediate_size": 8,
        "out_hidden_size": 32,
        "patch_size": 2,
        "num_position_embeddings": 4,
    },
    "gemma3": {
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "hidden_size": 8,
        "intermediate_size": 8,
        "patch_size": 2,
        "image_size": 32,
    },
}
# GGUF has no key for what this one sets.
WITHOUT_GGUF = ["qwen3-moe-options"]


def draw_weights(model: Any, random: np.random.Generator) -> dict[str, Floats]:
    """Each layer's output is about as large as its input, and the logits spread over several units."""
    config, weights = model.config, {}
    scalars = [pair for pair in model.named_buffers() if pair[0].endswith("layer_scalar")]
    for name, tensor in [*model.named_parameters(), *scalars]:
        values = random.normal(size=tensor.shape)
        if name.endswith(("bias", "sinks")):
            values *= 0.5 if "sinks" not in name else 2
        elif name.endswith("A_log"):
            values -= 2
        elif values.ndim == 1:
            values = tensor.detach().numpy() + 0.3 * values
        elif "embed" in name or "lm_head" in name:
            values *= 2 / config.hidden_size**0.5
        elif config.model_type == "gpt_oss" and "experts" in name:
            # Large enough to reach the clamps.
            values *= (4 if "gate_up" in name else 0.1) / values.shape[1] ** 0.5
        else:
            values /= values.shape[-1] ** 0.5
        weights[name] = values.astype(np.float32)
    return weights


def fill(model: Any, weights: dict[str, Floats]) -> Any:
    state = model.state_dict()
    for name, values in weights.items():
        state[name].copy_(torch.from_numpy(np.ascontiguousarray(values)))
    return model.eval()


def empty(variant: Variant, changes: Options | None = None) -> Any:
    return AutoModelForCausalLM.from_config(configure(variant, changes), attn_implementation="eager")


def with_tower(text: Any, weights: dict[str, Floats], tower: Options) -> Any:
    config = AutoConfig.for_model(
        text.model_type.removesuffix("_text"), text_config=text.to_dict(), vision_config=tower, tie_word_embeddings=True
    )
    model = AutoModelForImageTextToText.from_config(config)
    return fill(model, {name.replace("model.", "model.language_model.", 1): values for name, values in weights.items()})


def round_to_mxfp4(weights: dict[str, Floats]) -> dict[str, Any]:
    """Rounds the experts in place, and gives them as the published checkpoints store them."""
    packed: dict[str, Any] = {}
    kind = gguf.GGMLQuantizationType.MXFP4
    for name in [name for name in weights if name.endswith("_proj") and "experts" in name]:
        stored = gguf.quantize(np.ascontiguousarray(weights[name].transpose(0, 2, 1)), kind)
        weights[name] = gguf.dequantize(stored, kind).transpose(0, 2, 1)
        blocks = stored.reshape(*stored.shape[:2], -1, 17)
        codes = np.concatenate([blocks[..., 1:] & 15, blocks[..., 1:] >> 4], axis=-1)
        pair = np.ascontiguousarray(codes[..., ::2] | codes[..., 1::2] << 4), np.ascontiguousarray(blocks[..., 0])
        assert np.array_equal(
            convert_moe_packed_tensors(*map(torch.from_numpy, pair), dtype=torch.float32), weights[name]
        )
        packed |= {f"{name}_blocks": pair[0], f"{name}_scales": pair[1]}
    return packed


def store_packed(folder: Path, packed: dict[str, Any]) -> None:
    plain = load_file(folder / "model.safetensors")
    save(
        {name: tensor for name, tensor in plain.items() if f"{name}_blocks" not in packed} | packed,
        folder / "model.safetensors",
    )
    config = json.loads((folder / "config.json").read_text())
    write_json(folder / "config.json", config | {"quantization_config": {"quant_method": "mxfp4"}})


def add_guessing_layer(folder: Path, writer: Any, tensors: dict[str, Floats]) -> None:
    """Published checkpoints have one more layer, which only guesses a second token."""
    joining, ones = np.ones((32, 64), np.float32), np.ones(32, np.float32)
    save(load_file(folder / "model.safetensors") | {"mtp.fc.weight": joining}, folder / "model.safetensors")
    writer.add_block_count(4)
    writer.add_nextn_predict_layers(1)
    tensors |= {name.replace("blk.1", "blk.3"): tensor for name, tensor in tensors.items() if "blk.1" in name}
    tensors |= {
        f"blk.3.nextn.{name}.weight": each for name, each in [("eh_proj", joining), ("enorm", ones), ("hnorm", ones)]
    }


def write_variant(name: str, variant: Variant) -> None:
    folder, seed = FIXTURES / "families" / name, zlib.crc32(name.encode())
    torch.manual_seed(seed)
    model = empty(variant)
    weights = draw_weights(model, np.random.default_rng(seed))
    packed = round_to_mxfp4(weights) if name.endswith("mxfp4") else {}
    (with_tower(model.config, weights, TOWERS[name]) if name in TOWERS else fill(model, weights)).save_pretrained(
        folder
    )
    (folder / "model.safetensors").chmod(0o644)
    ids = write_text_files(folder)
    logits = logits_of(load(folder), ids)
    assert torch.allclose(logits, logits_of(fill(model, weights), ids), atol=1e-4)
    np.save(folder / "logits.npy", logits.numpy())
    for mistake in variant.mistakes:
        assert_moved(f"{name}: {mistake}", logits, logits_of(fill(empty(variant, mistake), weights), ids))
    if packed:
        store_packed(folder, packed)
    if name not in WITHOUT_GGUF:
        writer, tensors = (
            begin_decoder(folder / "model.gguf", folder, model.config),
            gguf_tensors(model.config, weights),
        )
        if name == "qwen3.5":
            add_guessing_layer(folder, writer, tensors)
        finish(writer, tensors, bool(packed))


def main() -> None:
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    shutil.rmtree(FIXTURES / "families", ignore_errors=True)
    for name, variant in VARIANTS.items():
        write_variant(name, variant)


if __name__ == "__main__":
    main()
