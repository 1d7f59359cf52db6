package dev.lungo.cpu.conformance;

import static dev.lungo.graph.backend.StepLimits.PAGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.KvState;
import java.lang.foreign.MemorySegment;
import java.util.Random;

class KvWriterTest {
    /** Signs are added. Ties between halves, the edges of their range, and what lies beyond. */
    private static final float[] EXTREMES = {
        0,
        Float.MIN_VALUE,
        0x1p-25f,
        0x1.000002p-25f,
        0x3p-25f,
        0x1.ffcp-15f,
        0x1.002p0f,
        0x1.006p0f,
        65504,
        65519,
        65520,
        Float.MAX_VALUE,
        Float.POSITIVE_INFINITY,
        Float.NaN
    };

    /** Scales that vanish, are subnormal, tie, only just fit and do not, and a NaN that signals. */
    private static final float[] PEAKS = {
        0,
        Float.MIN_VALUE,
        1e-31f,
        127 * 0x1p-25f,
        1e-3f,
        127,
        127 * 0x1.002p0f,
        127 * 65504f,
        Math.nextUp(127 * 65504f),
        Float.POSITIVE_INFINITY,
        Float.intBitsToFloat(0x7f80_0001)
    };

    @EachSubject
    void leavesTheWholeCacheAsTheReferenceDoes(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (KvType type : KvType.values()) {
                for (int size : new int[] {1, 7, 8, 9, 15, 16, 17, 40, 64, 127, 256, KvState.MAX_HEAD_SIZE}) {
                    KvLayout layout = new KvLayout(2, size, type, 2);
                    rig.check(layout, random -> {
                        MemorySegment actual = rig.memory.buffer("cache", layout.bytes());
                        MemorySegment expected = rig.memory.buffer("reference cache", layout.bytes());
                        // Downwards, so that a store that is too wide lands on a slot that was written before.
                        for (int slot : new int[] {2 * PAGE - 1, PAGE, PAGE - 1, 6, 5, 0}) {
                            for (int head = layout.heads() - 1; head >= 0; head--) {
                                long key = rig.memory.input("key", numbers(random, type, size));
                                long value = rig.memory.input("value", numbers(random, type, size));
                                long keyOffset = layout.key(head, slot);
                                long valueOffset = layout.value(head, slot);
                                rig.kernels
                                        .kvWriter(layout)
                                        .write(
                                                key,
                                                value,
                                                actual.address() + keyOffset,
                                                actual.address() + valueOffset);
                                Rig.REFERENCE
                                        .kvWriter(layout)
                                        .write(
                                                key,
                                                value,
                                                expected.address() + keyOffset,
                                                expected.address() + valueOffset);
                            }
                        }
                        assertThat(actual.mismatch(expected))
                                .as("the first byte that differs")
                                .isEqualTo(-1);
                    });
                }
            }
        }
    }

    private static float[] numbers(Random random, KvType type, int count) {
        return type == KvType.Q8_0 && random.nextInt(4) > 0 ? blocks(random, count) : mixed(random, count);
    }

    /** Extremes strewn about would leave hardly a block that fits, so here each block has one as its peak. */
    private static float[] blocks(Random random, int count) {
        float[] numbers = new float[count];
        for (int first = 0; first < count; first += KvType.BLOCK) {
            int end = Math.min(count, first + KvType.BLOCK);
            float peak = random.nextBoolean() ? random.nextFloat(9) : PEAKS[random.nextInt(PEAKS.length)];
            float step = Float.isFinite(peak) ? peak / 254 : 1;
            for (int i = first; i < end; i++) {
                // Every other one is at or near a tie between two codes.
                numbers[i] = step * random.nextInt(-253, 254);
            }
            numbers[random.nextInt(first, end)] = random.nextBoolean() ? peak : -peak;
        }
        return numbers;
    }

    private static float[] mixed(Random random, int count) {
        return Floats.of(
                count,
                _ -> random.nextBoolean()
                        ? random.nextGaussian()
                        : Math.copySign(EXTREMES[random.nextInt(EXTREMES.length)], random.nextGaussian()));
    }
}
