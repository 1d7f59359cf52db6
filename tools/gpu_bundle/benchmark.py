"""Decode against the read bandwidth, and prefill against `transformers`, all measured in this one run."""

import gc
import shutil
from collections.abc import Callable

from gpu_bundle import anchors
from gpu_bundle.stage import StageRun
from gpu_bundle.workload import bench, workload

BYTES_PER_WEIGHT = {"bf16": 2, "q8_0": 34 / 32, "q4_0": 18 / 32}
TARGET_SHARES = {"bf16": 0.80, "q8_0": 0.65, "q4_0": 0.55}


class Benchmark:
    """Where an anchor could not be measured, Lungo's own speed is still reported, and its check fails."""

    def __init__(self, stage: StageRun) -> None:
        self.stage, self.model, self.device = stage, workload(stage.settings), stage.settings.torch_device
        size_bytes = 2 * self.model.weights_read_per_token()
        self.bandwidth = self.best(
            "read bandwidth", lambda: anchors.read_bandwidths(size_bytes, self.device), "GB/s", 1e9
        )
        self.rival = self.best("transformers", lambda: anchors.prefill_speeds(self.model, self.device), "tokens/s", 1)

    def record(self, name: str, passed: bool, detail: str, figures: dict[str, object]) -> None:
        if self.stage.settings.stand_in:
            self.stage.record(name, True, "ran; the stand-in yields no speed")
        else:
            self.stage.record(name, passed, detail, figures=figures)

    def best(self, name: str, measure: Callable[[], dict[str, float]], unit: str, scale: float) -> float:
        best = float("inf")
        with self.stage.attempt(name):
            speeds = measure()
            best = max(speeds.values())
            detail = ", ".join(f"{speed / scale:,.0f} {unit} with {way}" for way, speed in speeds.items())
            self.record(name, True, detail, dict(speeds))
        gc.collect()
        anchors.release(self.device)
        return best

    def decode(self, weights: str, plans: str) -> None:
        name = f"decode {weights}, {plans}"
        with self.stage.attempt(name):
            quantize = [] if weights == "bf16" else ["--quantize", weights]
            result = bench(self.stage, *self.model.decode(), "-r", self.model.repeats, *quantize)
            speed, target = result["decode_tokens_per_second"], TARGET_SHARES[weights]
            share = speed * self.model.weights_read_per_token() * BYTES_PER_WEIGHT[weights] / self.bandwidth
            detail = f"{speed:.1f} tokens/s, {share:.1%} of bandwidth (target {target:.0%})"
            self.record(name, share >= target, detail, result | {"share_of_bandwidth": share})

    def prefill(self, plans: str) -> None:
        name = f"prefill bf16, {plans}"
        with self.stage.attempt(name):
            result = bench(self.stage, *self.model.prefill(), "-r", self.model.repeats)
            speed = result["prefill_tokens_per_second"]
            ratio = speed / self.rival
            detail = f"{speed:,.0f} tokens/s in steps of {result['step_tokens']}, {ratio:.2f} x transformers (target 1)"
            self.record(name, ratio > 1, detail, result | {"times_transformers": ratio})


def run(stage: StageRun) -> None:
    settings, benchmark = stage.settings, Benchmark(stage)
    settings.plan_store.unlink(missing_ok=True)
    benchmark.decode("bf16", "untuned")
    benchmark.prefill("untuned")
    benchmark.decode("q8_0", "untuned")
    benchmark.decode("q4_0", "untuned")
    if settings.tuned_plans.exists():
        shutil.copyfile(settings.tuned_plans, settings.plan_store)
        benchmark.prefill("tuned")
        benchmark.decode("bf16", "tuned")
