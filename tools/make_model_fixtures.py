"""Writes fixtures/models and fixtures/loading: tiny seeded models, with the logits that `transformers` gives."""

import copy
import json
import shutil
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
import transformers
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

from fixture_gguf import Floats, as_f32, encode, write_gguf

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
TOKENS = 300
POSITIONS = 48
CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
# A hundred times the divergence that the tests allow.
NOTICEABLE_KL = 1e-3

TEXT = (
    "The sky is blue because the air scatters the short waves of light more than the long ones. "
    "In the evening the light crosses more air, and the red that is left colours the clouds."
)
TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)

Options = dict[str, Any]
COMMON: Options = {"vocab_size": TOKENS, "bos_token_id": 0, "eos_token_id": 2}
SMALL: Options = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 512,
    "rms_norm_eps": 0.02,  # Large, so that a wrong one shows.
    "tie_word_embeddings": True,
    "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
}
WIDER: Options = SMALL | {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
YARN: Options = {"factor": 4.0, "original_max_position_embeddings": 128}
YARN_OPTIONS: Options = {"attention_factor": 1.3, "beta_fast": 8.0, "beta_slow": 2.0, "truncate": False}
LLAMA3: Options = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}


@dataclass
class Variant:
    model_type: str
    options: Options
    mistakes: list[Options] = field(default_factory=list)  # Other settings, each of which must move the logits.
    old_spelling: bool = False


def rope(kind: str, options: Options | None = None, theta: float = 500.0) -> Options:
    return {"rope_parameters": {"rope_type": kind, "rope_theta": theta} | (options or {})}


def without(options: Options, key: str) -> Options:
    return {name: value for name, value in options.items() if name != key}


USUAL_MISTAKES = [rope("default", theta=10000.0), {"rms_norm_eps": 1e-6}]
VARIANTS = {
    "llama": Variant("llama", WIDER | {"vocab_size": 320, "tie_word_embeddings": False}, USUAL_MISTAKES),
    "llama-tied": Variant("llama", SMALL, USUAL_MISTAKES, old_spelling=True),
    "llama-biases": Variant("llama", SMALL | {"attention_bias": True, "mlp_bias": True}),
    "llama-rope-linear": Variant("llama", SMALL | rope("linear", {"factor": 3.0}), [rope("default")], True),
    "llama-rope-dynamic": Variant("llama", SMALL | rope("dynamic", {"factor": 2.0}), [rope("linear", {"factor": 2.0})]),
    "llama-rope-llama3": Variant(
        "llama",
        SMALL | rope("llama3", LLAMA3 | {"original_max_position_embeddings": 64}),
        [rope("default"), rope("linear", {"factor": 8.0})],
        old_spelling=True,
    ),
    "llama-rope-yarn": Variant(
        "llama",
        SMALL | rope("yarn", YARN),
        [rope("default"), rope("linear", {"factor": 4.0}), rope("yarn", YARN | {"attention_factor": 1.0})],
        old_spelling=True,
    ),
    "llama-rope-yarn-options": Variant(
        "llama",
        SMALL | rope("yarn", YARN | YARN_OPTIONS),
        [rope("yarn", YARN | without(YARN_OPTIONS, key)) for key in YARN_OPTIONS],
    ),
    "mistral": Variant(
        "mistral", SMALL | {"sliding_window": 13}, [{"sliding_window": size} for size in (None, 12, 14)]
    ),
    "qwen2": Variant("qwen2", WIDER, USUAL_MISTAKES),
    "qwen2-window": Variant(
        "qwen2",
        SMALL | {"use_sliding_window": True, "sliding_window": 9, "max_window_layers": 1},
        [{"max_window_layers": 0}, {"max_window_layers": 2}, {"sliding_window": 10}],
    ),
    "qwen3": Variant("qwen3", WIDER | {"head_dim": 32, "intermediate_size": 64}, USUAL_MISTAKES),
    "gpt2": Variant(
        "gpt2",
        {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 512, "n_ctx": 512, "layer_norm_epsilon": 0.05},
        [{"activation_function": "relu"}, {"scale_attn_weights": False}, {"layer_norm_epsilon": 1e-5}],
    ),
}
MIXED = Variant("llama", WIDER | {"hidden_size": 256, "intermediate_size": 256, "tie_word_embeddings": False})
# The embedding; q, k, v, o, gate, up and down of each layer; the head. Neighbours match in the second layer alone.
MIXED_TYPES = [
    "Q5_K",
    *["Q4_0", "F32", "F16", "Q4_1", "Q5_0", "Q5_1", "Q6_K"],
    *["Q4_K", "Q4_K", "BF16", "Q5_K", "Q4_0", "Q4_0", "Q8_0"],
    "Q6_K",
]


def write_json(file: Path, value: Any) -> None:
    file.write_text(json.dumps(value, indent=2) + "\n")


def write_text_files(folder: Path) -> list[int]:
    """Writes the tokenizer, the template and the test's tokens, and returns those."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=TOKENS, special_tokens=CONTROL, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([TEXT], trainer)
    assert tokenizer.get_vocab_size() == TOKENS
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    names = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": CONTROL[0], "eos_token": CONTROL[2]}
    write_json(folder / "tokenizer_config.json", names)
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    write_json(folder / "generation_config.json", {"bos_token_id": 0, "eos_token_id": [2, 0]})
    ids = [1, *tokenizer.encode(TEXT).ids[: POSITIONS - 3], TOKENS - 1, 2]
    (folder / "tokens.json").write_text(json.dumps(ids) + "\n")
    return ids


def configure(variant: Variant, changes: Options | None = None) -> Any:
    return AutoConfig.for_model(variant.model_type, **copy.deepcopy(COMMON | variant.options | (changes or {})))


def draw_weights(config: Any, random: np.random.Generator) -> dict[str, Floats]:
    """Each layer's output is about as large as its input, and the logits spread over several units."""
    weights = {}
    for name, parameter in AutoModelForCausalLM.from_config(config).named_parameters():
        values = random.normal(size=parameter.shape)
        if name.endswith(".bias"):
            values *= 0.5
        elif values.ndim == 1:
            values = 1 + 0.4 * values
        elif any(part in name for part in ("embed_tokens", "wte", "wpe", "lm_head")):
            values *= 2 / config.hidden_size**0.5
        else:
            values /= values.shape[0 if config.model_type == "gpt2" else 1] ** 0.5
        weights[name] = values.astype(np.float32)
    return weights


def build(config: Any, weights: dict[str, Floats]) -> Any:
    model = AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
    for name, parameter in model.named_parameters():
        parameter.data.copy_(torch.from_numpy(weights[name]))
    return model


def logits_of(model: Any, ids: list[int]) -> Any:
    with torch.no_grad():
        return model(torch.tensor([ids]), use_cache=False).logits[0]


def assert_moved(what: str, right: Any, wrong: Any) -> None:
    p, q = right.double().log_softmax(-1), wrong.double().log_softmax(-1)
    divergence = float((p.exp() * (p - q)).sum(-1).mean())
    assert divergence > NOTICEABLE_KL, f"{what} moves the logits by a KL of only {divergence}"


def assert_mistakes_show(name: str, weights: dict[str, Floats], ids: list[int], right: Any) -> None:
    variant = VARIANTS[name]
    for mistake in variant.mistakes:
        assert_moved(f"{name}: {mistake}", right, logits_of(build(configure(variant, mistake), weights), ids))
    for key, vector in weights.items():
        if vector.ndim == 1:
            skipped = {key: np.full_like(vector, 0 if key.endswith(".bias") else 1)}
            assert_moved(f"{name}: {key}", right, logits_of(build(configure(variant), weights | skipped), ids))


def write_config(folder: Path, variant: Variant) -> None:
    config = configure(variant)
    config.architectures = [type(AutoModelForCausalLM.from_config(config)).__name__]
    values = config.to_diff_dict()
    if variant.old_spelling:
        scaling = values.pop("rope_parameters")
        values["rope_theta"] = scaling.pop("rope_theta")
        if scaling["rope_type"] == "linear":
            scaling["type"] = scaling.pop("rope_type")
        values["rope_scaling"] = None if scaling.get("rope_type") == "default" else scaling
    write_json(folder / "config.json", dict(sorted(values.items())))


def save(weights: dict[str, Floats], file: Path) -> None:
    save_file(weights, file, metadata={"format": "pt"})
    file.chmod(0o644)


def load(folder: Path) -> Any:
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")


def write_variant(name: str) -> None:
    folder, variant = FIXTURES / "models" / name, VARIANTS[name]
    ids = write_text_files(folder)
    if name == "qwen3":
        sampling = {"do_sample": True, "temperature": 0.6, "top_k": 20, "top_p": 0.95}
        write_json(folder / "generation_config.json", {"eos_token_id": [2, 0]} | sampling)
    weights = draw_weights(configure(variant), np.random.default_rng(zlib.crc32(name.encode())))
    write_config(folder, variant)
    save(weights, folder / "model.safetensors")
    write_gguf(folder / "model.gguf", folder, configure(variant), as_f32(weights))
    logits = logits_of(load(folder), ids)
    assert torch.allclose(logits, logits_of(build(configure(variant), weights), ids), atol=1e-4)
    np.save(folder / "logits.npy", logits.numpy())
    assert_mistakes_show(name, weights, ids, logits)


def write_mixed_types() -> None:
    folder, config, random = FIXTURES / "models/mixed-types", configure(MIXED), np.random.default_rng(1)
    ids = write_text_files(folder)
    weights = draw_weights(config, random)
    stored = as_f32(weights)
    matrices = [name for name, tensor in weights.items() if tensor.ndim == 2]
    for name, type_name in zip(matrices, MIXED_TYPES, strict=True):
        stored[name] = encode(weights[name], type_name, random)
        weights[name] = gguf.dequantize(*stored[name]).astype(np.float32)
    write_gguf(folder / "model.gguf", folder, config, stored)
    np.save(folder / "logits.npy", logits_of(build(config, weights), ids).numpy())
    for file in folder.iterdir():
        if file.name not in ("model.gguf", "logits.npy", "tokens.json"):
            file.unlink()


def write_loading_variants() -> None:
    """The model llama-tied, stored in other ways."""
    source, config = FIXTURES / "models/llama-tied", configure(VARIANTS["llama-tied"])
    weights = dict(sorted(load_file(source / "model.safetensors").items()))

    def start(name: str) -> Path:
        ignored = shutil.ignore_patterns("model.*", "logits.npy", "tokens.json")
        return Path(shutil.copytree(source, FIXTURES / "loading" / name, ignore=ignored))

    load(source).save_pretrained(start("sharded"), max_shard_size="50KB")
    (FIXTURES / "loading/split").mkdir()
    write_gguf(FIXTURES / "loading/split/model.gguf", source, config, as_f32(weights), parts=3)

    folder = start("duplicate-head")
    doubled = weights | {"lm_head.weight": weights["model.embed_tokens.weight"].copy()}
    save(doubled, folder / "model.safetensors")
    write_gguf(folder / "model.gguf", source, config, as_f32(doubled))

    folder = start("untied-without-head")
    write_config(folder, Variant("llama", SMALL | {"tie_word_embeddings": False}))
    save(weights, folder / "model.safetensors")


def write_rope_cases() -> None:
    """Frequencies at the sizes of real models, where long contexts magnify a rounding."""
    long_yarn: Options = {"factor": 4.0, "original_max_position_embeddings": 32768}
    cases = [
        rope("default", theta=1e6),
        rope("linear", {"factor": 2.5}, 1e5),
        rope("dynamic", {"factor": 2.0}, 1e4),
        rope("llama3", LLAMA3 | {"original_max_position_embeddings": 8192}, 5e5),
        rope("llama3", LLAMA3 | {"factor": 32.0, "original_max_position_embeddings": 8000}, 5e5),
        rope("yarn", long_yarn, 1e6),
        rope("yarn", long_yarn | YARN_OPTIONS, 1e6),
        rope("yarn", long_yarn | {"mscale": 1.0, "mscale_all_dim": 0.7}, 1e6),
        rope("yarn", long_yarn | {"mscale": 0.7}, 1e6),
        rope("yarn", long_yarn | {"factor": None}, 1e6),
    ]
    lines = []
    for case in cases:
        options = case | {"head_dim": 96, "max_position_embeddings": 131072}
        rotary = LlamaRotaryEmbedding(configure(VARIANTS["llama"], options))
        answer = {"magnitude": rotary.attention_scaling, "frequencies": rotary.inv_freq.tolist()}
        lines.append(json.dumps({"config": options} | answer))
    (FIXTURES / "loading/rope.jsonl").write_text("\n".join(lines) + "\n")


def main() -> None:
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    for name in ("models", "loading"):
        shutil.rmtree(FIXTURES / name, ignore_errors=True)
    for name in VARIANTS:
        write_variant(name)
    write_mixed_types()
    write_loading_variants()
    write_rope_cases()


if __name__ == "__main__":
    main()
