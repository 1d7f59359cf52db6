"""What Lungo and the driver say about this machine."""

import re
import shutil

from gpu_bundle.stage import StageRun

ABOUT_THE_GPU = re.compile(r"cuda|gpu|nvrtc|cublas|cudnn|cupti|nccl", re.IGNORECASE)


def run(stage: StageRun) -> None:
    with stage.attempt("lungo doctor"):
        output = stage.command(stage.settings.lungo, "doctor", seconds=40)
        lines = [line for line in output.splitlines() if ABOUT_THE_GPU.search(line)]
        stage.record("lungo doctor", bool(lines), "; ".join(lines) or "it says nothing of a GPU")
    if shutil.which("nvidia-smi") and not stage.settings.stand_in:
        stage.command("nvidia-smi", seconds=15)
