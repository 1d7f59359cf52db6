"""Writes the workload's model with random BF16 weights: 16 GB, drawn on the GPU and written by several threads."""

import json
import math
import shutil
import struct
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gpu_bundle.stage import StageRun
from gpu_bundle.workload import Shape, workload

# Writes to one file take turns, so there are many files.
SHARDS = 12
CHUNK_WEIGHTS = 16 << 20
BF16_BYTES = 2
MEMORY_FOLDER = Path("/dev/shm")


def balanced(tensors: dict[str, Shape]) -> list[dict[str, Shape]]:
    shards: list[dict[str, Shape]] = [{} for _ in range(min(SHARDS, len(tensors)))]
    for name, shape in sorted(tensors.items(), key=lambda item: -math.prod(item[1])):
        min(shards, key=lambda shard: sum(map(math.prod, shard.values())))[name] = shape
    return shards


def header(tensors: dict[str, Shape]) -> bytes:
    entries: dict[str, object] = {"__metadata__": {"format": "pt"}}
    end = 0
    for name, shape in tensors.items():
        start, end = end, end + BF16_BYTES * math.prod(shape)
        entries[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(entries).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text


def write_shard(path: Path, tensors: dict[str, Shape], seed: int, device: str) -> None:
    """The safetensors library would first gather the whole shard in pageable memory."""
    import torch  # Here, since the import takes seconds that a kept model should not cost.

    generator = torch.Generator(device).manual_seed(seed)
    drawn = torch.empty(CHUNK_WEIGHTS, dtype=torch.bfloat16, device=device)
    staging = torch.empty(CHUNK_WEIGHTS, dtype=torch.bfloat16, pin_memory=device != "cpu")
    with path.open("wb") as file:
        file.write(header(tensors))
        for shape in tensors.values():
            for first in range(0, math.prod(shape), CHUNK_WEIGHTS):
                count = min(CHUNK_WEIGHTS, math.prod(shape) - first)
                drawn[:count].normal_(1.0 if len(shape) == 1 else 0.0, 0.02, generator=generator)
                file.write(staging[:count].copy_(drawn[:count]).view(torch.uint8).numpy())


def make_folder(link: Path, size_bytes: int, in_memory: bool) -> None:
    if link.exists():
        shutil.rmtree(link.resolve())
    link.unlink(missing_ok=True)
    if in_memory and MEMORY_FOLDER.is_dir() and shutil.disk_usage(MEMORY_FOLDER).free > 1.5 * size_bytes:
        link.symlink_to(tempfile.mkdtemp(prefix="lungo-model-", dir=MEMORY_FOLDER))
    else:
        link.mkdir()


def run(stage: StageRun) -> None:
    settings, model = stage.settings, workload(stage.settings)
    folder, config = settings.big_model, json.dumps(model.config())
    size_bytes = BF16_BYTES * sum(map(math.prod, model.tensors().values()))
    # The configuration is written last, so it marks a complete model.
    if not (folder / "config.json").exists() or (folder / "config.json").read_text() != config:
        import torch

        torch.zeros(1, device=settings.torch_device)  # Starts CUDA before the threads race to.
        make_folder(folder, size_bytes, in_memory=not settings.stand_in)
        shards = {f"model-{i:02}.safetensors": shard for i, shard in enumerate(balanced(model.tensors()))}
        with ThreadPoolExecutor(SHARDS) as pool:
            writes = [
                pool.submit(write_shard, folder / file, shard, seed, settings.torch_device)
                for seed, (file, shard) in enumerate(shards.items())
            ]
        for write in writes:
            write.result()
        files = {name: file for file, shard in shards.items() for name in shard}
        index = {"metadata": {"total_size": size_bytes}, "weight_map": files}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
        (folder / "config.json").write_text(config)
    stage.record("model", True, f"{size_bytes:,} bytes in {folder.resolve()}", headline=False)
