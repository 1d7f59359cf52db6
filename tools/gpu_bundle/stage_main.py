"""The process of one stage, started in the stage's folder with its name as the argument."""

import importlib
import os
import pickle
import sys
from pathlib import Path

from gpu_bundle.stage import StageRun

if __name__ == "__main__":
    stage = StageRun(pickle.loads(Path("settings.pickle").read_bytes()), Path.cwd())
    with stage.attempt("the stage itself"):
        importlib.import_module(f"gpu_bundle.{sys.argv[1]}").run(stage)
    # PyTorch takes a second or more to shut down, with nothing left to save.
    os._exit(0)
