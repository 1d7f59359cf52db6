package dev.lungo.cuda.weights;

import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.BlockParts;
import dev.lungo.graph.weights.ElementType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * How a type of weight lies on the GPU, for the packer and for the kernels' {@code weights.cuh}. Floats lie row by row.
 * Quantised weights lie in chunks of {@value #TILE_ROWS} rows by {@value #CHUNK} inputs, each with the fields: low bits
 * of the codes, high bits, scales, their multipliers, minimums, their multipliers.
 *
 * @param group how many inputs share a scale
 * @param zeroCode the code whose level is 0, where levels rise with the codes
 * @param table the levels of the four-bit codes, or nothing if they do rise with the codes
 * @param multipliers whether a group has a byte that multiplies its chunk's scale, and not a scale of its own
 */
public record Packing(
        ElementType type,
        int lowBits,
        int highBits,
        int zeroCode,
        List<Integer> table,
        int group,
        boolean multipliers) {
    public static final int TILE_ROWS = 16;
    public static final int CHUNK = 128;

    public static Packing of(ElementType type) {
        if (!type.isQuantized()) {
            return new Packing(type, 0, 0, 0, List.of(), CHUNK, false);
        }
        int group = switch (type) {
            case Q6_K, Q3_K, Q2_K, NVFP4, IQ2_S, IQ2_XS, IQ1_M -> 16;
            default -> 32;
        };
        boolean multipliers = type.blockElements() == 256 && type != ElementType.TQ1_0 && type != ElementType.TQ2_0;
        int[] levels = BlockParts.levels(type);
        int bits = Integer.numberOfTrailingZeros(levels.length);
        if (type == ElementType.Q1_0) {
            // Doubled, its codes are those of the two-bit types.
            return new Packing(type, 2, 0, 1, List.of(), group, multipliers);
        }
        if (bits < 8 && IntStream.range(0, levels.length).anyMatch(code -> levels[code] != levels[0] + code)) {
            List<Integer> table =
                    IntStream.of(Arrays.copyOf(levels, 16)).boxed().toList();
            return new Packing(type, 4, 0, 0, table, group, multipliers);
        }
        int lowBits = Integer.highestOneBit(bits);
        return new Packing(type, lowBits, bits - lowBits, -levels[0], List.of(), group, multipliers);
    }

    /** What products with this type read. */
    public static RowFormat inputFormat(ElementType type) {
        return type == ElementType.F32 ? RowFormat.PADDED_F32 : RowFormat.BF16;
    }

    /** Of one tile of rows with this many columns. */
    public long tileBytes(int columns) {
        return (long) Math.ceilDiv(columns, CHUNK) * chunkBytes();
    }

    int chunkBytes() {
        if (!type.isQuantized()) {
            return TILE_ROWS * CHUNK * type.blockBytes();
        }
        return TILE_ROWS * CHUNK / 8 * (lowBits + highBits) + factorBytes() * (BlockParts.hasMinimum(type) ? 2 : 1);
    }

    /** Of a chunk's scales, or of its minimums, with their multipliers. */
    int factorBytes() {
        return TILE_ROWS * (multipliers ? 2 + CHUNK / group : 2 * CHUNK / group);
    }

    /** Whether scales are BF16, for their range, and not F16. */
    boolean scalesAreBfloat() {
        return type == ElementType.MXFP4 || type == ElementType.NVFP4;
    }

    /** What a stored scale of 1 is worth. These types' scales are an F16 times this. */
    float scaleUnit() {
        return switch (type) {
            case IQ1_S, IQ1_M, IQ2_XXS, IQ2_XS, IQ2_S -> 0.125f;
            case IQ3_XXS -> 0.5f;
            default -> 1;
        };
    }

    /** What tells a kernel all this. */
    public Map<String, Object> macros() {
        Map<String, Object> macros = new HashMap<>();
        macros.put("QUANTIZED", type.isQuantized());
        macros.put("WEIGHT_SINGLE", type == ElementType.F32);
        macros.put("WEIGHT_HALF", type == ElementType.F16);
        if (type.isQuantized()) {
            macros.put("LOW_BITS", lowBits);
            macros.put("HIGH_BITS", highBits);
            macros.put("ZERO_CODE", zeroCode);
            macros.put("GROUP", group);
            macros.put("MULTIPLIERS", multipliers);
            macros.put("MINIMUMS", BlockParts.hasMinimum(type));
            macros.put("SCALE_BFLOAT", scalesAreBfloat());
            macros.put("SCALE_UNIT", scaleUnit() + "f");
        }
        for (int first = 0; first < table.size(); first += 4) {
            int word = 0;
            for (int i = 0; i < 4; i++) {
                word |= (table.get(first + i) & 0xff) << (8 * i);
            }
            macros.put("LEVELS_" + first / 4, Integer.toUnsignedString(word) + "u");
        }
        return macros;
    }
}
