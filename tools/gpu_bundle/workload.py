"""The model that is tuned and timed, and what it is made to do."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from gpu_bundle.settings import Settings
from gpu_bundle.stage import StageRun, Word

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    """Llama 3 8B, unless told otherwise."""

    layers: int = 32
    width: int = 4096
    feed_forward: int = 14336
    query_heads: int = 32
    kv_heads: int = 8
    head_size: int = 128
    vocabulary: int = 128256
    context: int = 8192
    prompt_tokens: int = 4096
    depth: int = 256
    reply_tokens: int = 64
    repeats: int = 5

    def config(self) -> dict[str, Any]:
        return {
            "model_type": "llama",
            "architectures": ["LlamaForCausalLM"],
            "num_hidden_layers": self.layers,
            "hidden_size": self.width,
            "intermediate_size": self.feed_forward,
            "num_attention_heads": self.query_heads,
            "num_key_value_heads": self.kv_heads,
            "head_dim": self.head_size,
            "vocab_size": self.vocabulary,
            "max_position_embeddings": self.context,
            "rms_norm_eps": 1e-5,
            "rope_parameters": {"rope_type": "default", "rope_theta": 500000.0},
            "tie_word_embeddings": False,
        }

    def tensors(self) -> dict[str, Shape]:
        queries, keys = self.query_heads * self.head_size, self.kv_heads * self.head_size
        layer: dict[str, Shape] = {
            "input_layernorm": (self.width,),
            "self_attn.q_proj": (queries, self.width),
            "self_attn.k_proj": (keys, self.width),
            "self_attn.v_proj": (keys, self.width),
            "self_attn.o_proj": (self.width, queries),
            "post_attention_layernorm": (self.width,),
            "mlp.gate_proj": (self.feed_forward, self.width),
            "mlp.up_proj": (self.feed_forward, self.width),
            "mlp.down_proj": (self.width, self.feed_forward),
        }
        table = (self.vocabulary, self.width)
        shapes: dict[str, Shape] = {"model.embed_tokens": table, "model.norm": (self.width,), "lm_head": table}
        shapes |= {f"model.layers.{i}.{name}": shape for i in range(self.layers) for name, shape in layer.items()}
        return {f"{name}.weight": shape for name, shape in shapes.items()}

    def weights_read_per_token(self) -> int:
        """The layers' matrices and the head. Of the embedding, a token reads one row."""
        matrices = [shape for name, shape in self.tensors().items() if len(shape) == 2 and "embed" not in name]
        return sum(rows * columns for rows, columns in matrices)

    def prefill(self) -> list[Word]:
        return ["-p", self.prompt_tokens, "-n", 0]

    def decode(self) -> list[Word]:
        return ["-p", 0, "-n", self.reply_tokens, "--depth", self.depth]


TINY = Workload(
    layers=1,
    width=128,
    feed_forward=256,
    query_heads=2,
    kv_heads=1,
    vocabulary=256,
    context=256,
    prompt_tokens=64,
    depth=16,
    reply_tokens=3,
    repeats=1,
)


def workload(settings: Settings) -> Workload:
    return TINY if settings.stand_in else Workload()


def load_flags(settings: Settings) -> list[Word]:
    return ["--context", workload(settings).context, *shlex.split(settings.flags)]


def bench(stage: StageRun, *flags: Word) -> dict[str, Any]:
    settings = stage.settings
    output = stage.lungo("bench", settings.big_model, "--json", *flags, *load_flags(settings), seconds=60)
    line = next(line for line in output.splitlines() if line.startswith("{"))
    if settings.stand_in:
        stage.withhold(line)
    result: dict[str, Any] = json.loads(line)
    return result
