"""Compares `lungo score` with `transformers` in F32 on the same weights, and with itself under --same-bits."""

import json
import math
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from gpu_bundle.parity_models import CONTEXT, DTYPES, Logits, Model, families, mean_kl
from gpu_bundle.stage import StageRun, Word, parallel_jvms

F32_LIMIT = 1e-5
QUANTISED_LIMIT = 6e-3
STEPS = (512, 1)
SAME_BITS_STEPS = (512, 7, 1)
# The stored type and the flags.
VARIANTS: dict[str, tuple[str, list[Word]]] = {
    "f32": ("f32", ["--kv-type", "f32"]),
    "bf16": ("bf16", []),
    "f16": ("f16", []),
    "q8_0": ("bf16", ["--quantize", "q8_0"]),
    "q4_0": ("bf16", ["--quantize", "q4_0"]),
}
SAME_BITS_VARIANTS = {"llama": ("bf16", "q4_0")}


class Comparison:
    """One family. Lungo's runs go on in the pool while the references are computed."""

    def __init__(self, stage: StageRun, model: Model, pool: ThreadPoolExecutor) -> None:
        self.stage, self.model, self.name = stage, model, model.family.name
        self.folder = stage.folder / self.name
        for dtype in DTYPES:
            model.save(self.folder / dtype, dtype)
        (self.folder / "tokens.json").write_text(json.dumps(model.ids))
        self.runs = {(variant, step): pool.submit(self.score, variant, step) for step in STEPS for variant in VARIANTS}
        self.same_bits_runs = {
            variant: [pool.submit(self.score, variant, step, "--same-bits") for step in SAME_BITS_STEPS]
            for variant in SAME_BITS_VARIANTS.get(self.name, ("bf16",))
        }

    def score(self, variant: str, step: int, *more: str) -> Path:
        dtype, flags = VARIANTS[variant]
        output = self.folder / f"{variant}-{step}{''.join(more)}.npy"
        files: list[Word] = [self.folder / dtype, "--tokens", self.folder / "tokens.json", "--logits", output]
        self.stage.lungo("score", *files, "--context", CONTEXT, "--step-tokens", step, *flags, *more, seconds=90)
        return output

    def compute_references(self) -> None:
        model = self.model
        self.references = {dtype: model.logits(model.rounded(dtype)) for dtype in DTYPES}
        self.references |= {kind: model.logits(model.quantised(kind)) for kind in ("q8_0", "q4_0")}
        theirs = mean_kl(self.references["bf16"], model.logits(model.rounded("bf16"), "bf16"))
        self.limits = {
            "f32": F32_LIMIT,
            "bf16": theirs,
            "f16": theirs,
            "q8_0": QUANTISED_LIMIT,
            "q4_0": QUANTISED_LIMIT,
        }
        moved = mean_kl(self.references["f32"], model.logits(model.weights, changes=model.family.mistake))
        detail = f"{model.family.mistake} gives a mean KL of {moved:.1e}"
        self.stage.record(
            f"{self.name}, a mistake shows", moved > 2 * max(self.limits.values()), detail, headline=False
        )

    def check(self, name: str, variant: str, logits: Logits) -> float:
        kl, limit = mean_kl(self.references[variant], logits), self.limits[variant]
        detail = f"mean KL {kl:.1e}, limit {limit:.1e}"
        self.stage.record(name, kl <= limit, detail, headline=False, kl=kl if math.isfinite(kl) else None, limit=limit)
        return kl

    def check_same_bits(self, variant: str, runs: list[Future[Path]]) -> None:
        name = f"{self.name} {variant}, same bits"
        with self.stage.attempt(name):
            first, *others = (np.load(run.result()) for run in runs)
            self.check(f"{name} against transformers", variant, first)
            for step, other in zip(SAME_BITS_STEPS[1:], others, strict=True):
                rows = np.flatnonzero((first.view(np.uint32) != other.view(np.uint32)).any(axis=1))
                detail = f"{rows.size} positions differ, from {rows[0]} on" if rows.size else "identical"
                self.stage.record(f"{name} in steps of {step} and 512", rows.size == 0, detail, headline=False)

    def check_all(self) -> None:
        distances: dict[str, list[float]] = {variant: [] for variant in VARIANTS}
        for (variant, step), run in self.runs.items():
            name = f"{self.name} {variant}, steps of {step}"
            with self.stage.attempt(name):
                distances[variant].append(self.check(name, variant, np.load(run.result())))
        for variant, runs in self.same_bits_runs.items():
            self.check_same_bits(variant, runs)
        worst = [f"{variant} {np.max(kls):.1e}" for variant, kls in distances.items() if kls]
        if worst:
            detail = f"{', '.join(worst)}; transformers in bf16 {self.limits['bf16']:.1e}"
            within = all(kl <= self.limits[variant] for variant, kls in distances.items() for kl in kls)
            self.stage.record(f"{self.name}, worst KL", within, detail)


def run(stage: StageRun) -> None:
    tiny = stage.settings.stand_in is not None
    torch.set_float32_matmul_precision("highest")
    # The JVMs keep the cores busy, and a thread pool that spins at its barriers would crawl among them.
    torch.set_num_threads(1)
    comparisons = []
    with ThreadPoolExecutor(parallel_jvms()) as pool:
        for family in families(tiny):
            with stage.attempt(family.name):
                model = Model(family, 24 if tiny else 650, stage.settings.torch_device)
                comparisons.append(Comparison(stage, model, pool))
        for comparison in comparisons:
            with stage.attempt(comparison.name):
                comparison.compute_references()
                comparison.check_all()
