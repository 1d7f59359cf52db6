"""Records a small model with PyTorch's profiler, and stores PyTorch's own sums beside the trace."""

import json
import tempfile
from pathlib import Path

import torch

FOLDER = Path(__file__).resolve().parent.parent / "fixtures" / "traces"
# They name the machine and its folders.
PRIVATE_KEYS = ("traceName", "host_name")


def main() -> None:
    model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.GELU(), torch.nn.LayerNorm(64))
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=2, repeat=1)
    with torch.no_grad(), torch.profiler.profile(schedule=schedule, record_shapes=True) as profiler:
        for _ in range(3):
            with torch.profiler.record_function("forward"):
                model(torch.ones(8, 64))
            profiler.step()
    with tempfile.TemporaryDirectory() as folder:
        profiler.export_chrome_trace(f"{folder}/trace.json")
        trace = json.loads(Path(folder, "trace.json").read_text(encoding="utf-8"))
    averages = {
        row.key: {"count": row.count, "self_us": row.self_cpu_time_total}
        for row in profiler.key_averages()
        if row.key.startswith("aten::")
    }
    FOLDER.mkdir(exist_ok=True)
    public = {key: value for key, value in trace.items() if key not in PRIVATE_KEYS}
    for name, content in (("pytorch.json", public), ("pytorch-averages.json", averages)):
        (FOLDER / name).write_text(json.dumps(content) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
