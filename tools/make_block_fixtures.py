"""Writes graph/src/test/resources/blocks: every element type, decoded and encoded by the `gguf` package."""

from pathlib import Path

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize, quantize
from numpy.typing import NDArray

FOLDER = Path(__file__).resolve().parent.parent / "graph/src/test/resources/blocks"
TYPES = ["F32", "F16", "BF16", "Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]
MORE_TYPES = [
    *["Q3_K", "Q2_K", "MXFP4", "NVFP4", "IQ4_NL", "IQ4_XS", "IQ3_S", "IQ3_XXS"],
    *["IQ2_S", "IQ2_XS", "IQ2_XXS", "IQ1_M", "IQ1_S", "TQ2_0", "TQ1_0"],
]
# First bytes of blocks, where they are scales with rules of their own.
EDGE_SCALES = {"MXFP4": [0, 1, 2, 252], "NVFP4": [0, 1, 7, 8, 0x7E, 0x7F, 0x80, 0xFF]}
ELEMENTS = 1024


def write_random_blocks(random: np.random.Generator, name: str) -> None:
    """Any bytes are a valid block. Those whose scale happens not to be finite are drawn again."""
    kind = GGMLQuantizationType[name]
    block_elements, block_bytes = GGML_QUANT_SIZES[kind]
    blocks = random.integers(0, 256, (2 * ELEMENTS // block_elements, block_bytes), dtype=np.uint8)
    edges = EDGE_SCALES.get(name, [])
    blocks[: len(edges), 0] = edges
    with np.errstate(all="ignore"):
        finite = np.isfinite(dequantize(blocks, kind)).all(axis=1)
    blocks = blocks[finite][: ELEMENTS // block_elements]
    blocks.tofile(FOLDER / f"{name}.blocks")
    dequantize(blocks, kind).astype("<f4").tofile(FOLDER / f"{name}.floats")


def write_chosen_levels(random: np.random.Generator, name: str, levels: list[int]) -> None:
    """The `gguf` package cannot decode Q1_0 and Q2_0: a half, then 128 bits of codes, lowest first.

    So the numbers are chosen first, and packed from there.
    """
    width = len(levels).bit_length() - 1
    codes = random.integers(0, len(levels), (ELEMENTS * width // 128, 128 // width), dtype=np.uint8)
    scales = random.normal(size=(len(codes), 1)).astype("<f2")
    bits = np.unpackbits(codes[..., None], axis=-1, count=width, bitorder="little").reshape(len(codes), -1)
    np.hstack([scales.view(np.uint8), np.packbits(bits, axis=-1, bitorder="little")]).tofile(FOLDER / f"{name}.blocks")
    (scales.astype(np.float32) * np.array(levels)[codes]).astype("<f4").tofile(FOLDER / f"{name}.floats")


def awkward_matrix(random: np.random.Generator) -> NDArray[np.float32]:
    """37 rows of 64, with the cases in which quantisers differ."""
    matrix = random.normal(size=(37, 64)) * 10.0 ** random.uniform(-7, 3, (37, 1))
    matrix[0] = 0
    matrix[1] = np.arange(64) - 31.5  # Ties at a Q8_0 scale of one.
    matrix[1, [0, 63]] = 127, -127
    matrix[1, 1:3] = np.nextafter(np.float32(0.5), np.float32(0)) * np.array([1, -1])
    matrix[2] = np.arange(64) % 16 - 7.5  # Ties at a Q4_0 scale of one, and both signs of the extreme in both orders.
    matrix[2, [3, 20, 35, 50]] = -8, 8, 8, -8
    return np.asarray(matrix, dtype=np.float32)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    for name in TYPES:
        write_random_blocks(random, name)
    matrix = awkward_matrix(random)
    for source in ("F32", "F16", "BF16"):
        stored = quantize(matrix, GGMLQuantizationType[source])
        stored.tofile(FOLDER / f"matrix.{source}")
        floats = dequantize(stored, GGMLQuantizationType[source])
        for target in ("Q8_0", "Q4_0"):
            quantize(floats, GGMLQuantizationType[target]).tofile(FOLDER / f"matrix.{source}.{target}")
    for name in MORE_TYPES:
        write_random_blocks(random, name)
    write_chosen_levels(random, "Q2_0", [-1, 0, 1, 2])
    write_chosen_levels(random, "Q1_0", [-1, 1])


if __name__ == "__main__":
    main()
