"""Stores what `transformers` predicts for the prose in fixtures/real, small enough to commit."""

import json

import numpy as np

from reference_logits import ROOT, log_softmax, logits, prose_ids

MODELS = {"smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct", "gpt2": "openai-community/gpt2"}
LIKELIEST = 64


def main() -> None:
    for name, model in MODELS.items():
        folder = ROOT / "fixtures/real" / name
        folder.mkdir(exist_ok=True)
        ids = prose_ids(model)
        predicted = log_softmax(logits(model, ids))
        likeliest = np.argsort(-predicted, axis=1)[:, :LIKELIEST]
        (folder / "tokens.json").write_text(json.dumps(ids) + "\n", encoding="utf-8")
        # Ids are far below 2^24, so float32 holds them exactly and the tests need one reader.
        np.save(folder / "likeliest.npy", likeliest.astype(np.float32))
        np.save(folder / "log-probabilities.npy", np.take_along_axis(predicted, likeliest, axis=1).astype(np.float32))


if __name__ == "__main__":
    main()
