"""What Lungo's speeds are measured against: the device's read bandwidth, and the prefill of `transformers`."""

import contextlib
import statistics
import time
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoConfig, AutoModelForCausalLM

from gpu_bundle.workload import Workload

# The store never happens, but the compiler cannot know that, and so keeps the loads.
READ_KERNEL = r"""
extern "C" __global__ void read_all(const uint4* data, unsigned long long count, unsigned* sink) {
    unsigned bits = 0;
    unsigned long long stride = (unsigned long long) gridDim.x * blockDim.x;
#pragma unroll 4
    for (unsigned long long i = (unsigned long long) blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
        uint4 v = data[i];
        bits |= v.x | v.y | v.z | v.w;
    }
    if (bits == 1) *sink = bits;
}
"""
READ_THREADS = 512
READ_BLOCKS_PER_PROCESSOR = (4, 16, 64, 256)


def median_seconds(work: Callable[[], object], device: str, calls: int = 1) -> float:
    """Of one call, over five samples that follow two to warm up."""
    samples = []
    for _ in range(7):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        if device != "cpu":
            torch.cuda.synchronize(device)
        samples.append((time.perf_counter() - start) / calls)
    return statistics.median(samples[2:])


def kernel_read_seconds(data: Any, device: str) -> float:
    import cupy

    sink = torch.zeros(1, dtype=torch.int32, device=device)
    arguments = (np.uint64(data.data_ptr()), np.uint64(data.nbytes // 16), np.uint64(sink.data_ptr()))
    processors = torch.cuda.get_device_properties(device).multi_processor_count
    with cupy.cuda.Device(data.device.index):
        kernel = cupy.RawKernel(READ_KERNEL, "read_all")

        def seconds(blocks: int) -> float:
            return median_seconds(lambda: kernel((blocks,), (READ_THREADS,), arguments), device, calls=4)

        return min(seconds(processors * factor) for factor in READ_BLOCKS_PER_PROCESSOR)


def read_bandwidths(size_bytes: int, device: str) -> dict[str, float]:
    """Bytes per second, for each way of reading that works here."""
    data = torch.empty(size_bytes // 4, dtype=torch.float32, device=device).normal_()
    speeds = {"PyTorch's sum": data.nbytes / median_seconds(data.sum, device, calls=4)}
    if device != "cpu":
        try:
            speeds["a CuPy kernel"] = data.nbytes / kernel_read_seconds(data, device)
        except Exception:
            traceback.print_exc()
    return speeds


def prefill_speeds(model: Workload, device: str) -> dict[str, float]:
    """Tokens per second in BF16, filling a cache and with logits for the last token only, as Lungo's prefill does."""
    with torch.device(device):
        config = AutoConfig.for_model(**model.config())
        network = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16, attn_implementation="sdpa").eval()
        ids = torch.randint(model.vocabulary, (1, model.prompt_tokens))
    choices: dict[str, Callable[[], Any]] = {
        "flash attention": lambda: sdpa_kernel(SDPBackend.FLASH_ATTENTION),
        "default attention": contextlib.nullcontext,
    }
    speeds = {}
    for name, choice in choices.items():
        try:
            with torch.inference_mode(), choice():
                seconds = median_seconds(lambda: network(ids, use_cache=True, logits_to_keep=1), device)
            speeds[name] = model.prompt_tokens / seconds
        except RuntimeError:
            traceback.print_exc()
    return speeds


def release(device: str) -> None:
    if device != "cpu":
        torch.cuda.empty_cache()
