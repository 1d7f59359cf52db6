"""Writes the grids of the IQ types, which are part of the GGUF format, from the `gguf` package into graph's resources.

A file lists each element of each point by its rank among the grid's values, in nibbles, low ones first.
"""

from pathlib import Path

import numpy as np
from gguf import quants

FOLDER = Path(__file__).resolve().parent.parent / "graph/src/main/resources/dev/lungo/graph/weights"
TYPES = ["IQ1_S", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S"]


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in TYPES:
        kind = getattr(quants, name)
        kind.init_grid()
        ranks = np.searchsorted(kind.grid_map, kind.grid.ravel()).astype(np.uint8)
        (ranks[0::2] | ranks[1::2] << 4).tofile(FOLDER / f"{name}.grid")


if __name__ == "__main__":
    main()
