"""llama.cpp as a peer: its programs, and the GGUF files that it makes of the SmolLM2 models."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import snapshot_download

ROOT = Path(__file__).resolve().parent.parent
LUNGO = ROOT / "lungo"


def smollm2(size: str) -> str:
    return f"HuggingFaceTB/SmolLM2-{size}-Instruct"


def execute(
    *command: str | Path | int, environment: dict[str, str] | None = None, folder: str | None = None
) -> subprocess.CompletedProcess[str]:
    """Both outputs, or an exit that shows why the command failed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, capture_output=True, text=True, errors="replace", check=False, env=environment, cwd=folder
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return done


def run(*command: str | Path | int) -> str:
    return execute(*command).stdout


def work_folder() -> Path:
    folder = Path(os.environ.get("LUNGO_PEER_FILES", ROOT / ".peer-files"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@dataclass(frozen=True)
class LlamaCpp:
    """A source tree of llama.cpp or of its fork ik_llama.cpp, with its programs built in build/bin."""

    tree: Path

    def program(self, name: str) -> Path:
        path = self.tree / "build/bin" / name
        if not path.exists():
            sys.exit(f"{path} is missing. Build that tree for this CPU, with the target {name}.")
        return path

    def gguf(self, size: str, kind: str) -> Path:
        """Made on first use, and kept."""
        path = work_folder() / f"{size}-{kind}.gguf"
        if path.exists():
            return path
        partial = path.with_suffix(".partial")
        if kind == "BF16":
            source = snapshot_download(smollm2(size), allow_patterns=["*.json", "*.txt", "model.safetensors"])
            run(sys.executable, self.tree / "convert_hf_to_gguf.py", source, "--outtype", "bf16", "--outfile", partial)
        else:
            run(self.program("llama-quantize"), self.gguf(size, "BF16"), partial, kind)
        return partial.rename(path)
