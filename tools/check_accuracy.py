"""Compares Lungo's logits on real models with those of `transformers`, over the whole vocabulary."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from peer import LUNGO, LlamaCpp, run, smollm2
from reference_logits import logits, mean_kl, prose_ids

FLOAT_LIMIT = 2e-4
QUANTISED_LIMIT = 6e-3


def distance(model: str | Path, ids: list[int]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        tokens, output = Path(folder, "tokens.json"), Path(folder, "logits.npy")
        tokens.write_text(json.dumps(ids), encoding="utf-8")
        run(LUNGO, "score", model, "--tokens", tokens, "--logits", output)
        return mean_kl(logits(model, ids), np.load(output).astype(np.float64))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-cpp", type=Path, required=True, help="a built llama.cpp tree, to quantise with")
    peer = LlamaCpp(parser.parse_args().llama_cpp)
    small, gpt2 = smollm2("135M"), "openai-community/gpt2"
    cases: list[tuple[str | Path, str, float]] = [(small, small, FLOAT_LIMIT), (gpt2, gpt2, FLOAT_LIMIT)]
    cases += [(peer.gguf("135M", kind), small, QUANTISED_LIMIT) for kind in ("Q8_0", "Q4_0", "Q4_K_M")]
    cases += [(name, name, FLOAT_LIMIT) for name in ("ibm-granite/granite-3.3-2b-instruct", "HuggingFaceTB/SmolLM3-3B")]
    missed = 0
    for model, tokenizer, limit in cases:
        kl = distance(model, prose_ids(tokenizer))
        missed += not kl <= limit
        print(f"{Path(model).name}: mean KL {kl:.1e}, limit {limit:.0e}{'' if kl <= limit else ' MISSED'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
