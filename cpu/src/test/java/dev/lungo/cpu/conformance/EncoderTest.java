package dev.lungo.cpu.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.reference.RowCodec;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EncoderTest {
    private static final int[] WIDTHS = {1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 100, 577};

    private enum Numbers {
        GAUSSIAN,
        ZEROS,
        /** Equal magnitudes, so that every byte is 127 or -127. */
        SATURATED,
        /** Halves under a peak of 127, which must round to even. */
        BYTE_TIES,
        /** Halfway between two BF16s. */
        BF16_TIES,
        AROUND_SMALLEST_PEAK,
        SUBNORMAL,
        HUGE,
        ANY_FINITE;

        double next(Random random, int index) {
            int sign = random.nextBoolean() ? 1 : -1;
            return switch (this) {
                case GAUSSIAN -> random.nextGaussian();
                case ZEROS -> sign * 0.0;
                case SATURATED -> index < RowFormat.BLOCK ? -0.3 : sign * 0.3;
                case BYTE_TIES -> index % RowFormat.BLOCK == 0 ? 127 : random.nextInt(-127, 127) + 0.5;
                case BF16_TIES -> sign * Float.intBitsToFloat(random.nextInt(0x7f80) << 16 | 0x8000);
                case AROUND_SMALLEST_PEAK -> sign * random.nextDouble(1.03) * RowCodec.SMALLEST_PEAK;
                case SUBNORMAL -> sign * random.nextDouble(2) * Float.MIN_NORMAL;
                case HUGE -> sign * (index % 5 == 0 ? 1 : random.nextDouble()) * Float.MAX_VALUE;
                case ANY_FINITE -> sign * Float.intBitsToFloat(random.nextInt(0x7f800000));
            };
        }
    }

    @EachSubject
    void givesTheReferencesBytes(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (RowFormat format : formats(rig.kernels)) {
                for (int width : WIDTHS) {
                    for (Numbers numbers : Numbers.values()) {
                        rig.check(format + " of " + width + " " + numbers, random -> {
                            float[] x = Floats.of(width, i -> numbers.next(random, i));
                            assertThat(rig.encode(rig.kernels, format, x).toArray(JAVA_BYTE))
                                    .isEqualTo(
                                            rig.encode(Rig.REFERENCE, format, x).toArray(JAVA_BYTE));
                        });
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Subject.class)
    void aNanOrAnInfinityIsNeverLostAndSpoilsOnlyItsBlock(Subject subject) {
        float[] spoilers = {Float.NaN, Float.intBitsToFloat(-1), Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY};
        try (Rig rig = new Rig(subject)) {
            for (RowFormat format : formats(rig.kernels)) {
                for (float spoiler : spoilers) {
                    IntStream.range(0, 41)
                            .forEach(at -> rig.check(format + " with " + spoiler + " at " + at, random -> {
                                float[] x = Floats.gaussian(random, 41, 1);
                                x[at] = spoiler;
                                MemorySegment actual = rig.encode(rig.kernels, format, x);
                                MemorySegment expected = rig.encode(Rig.REFERENCE, format, x);
                                if (format == RowFormat.Q8) {
                                    // Under such a scale the block's other bytes mean nothing.
                                    long block = (long) (at / RowFormat.BLOCK) * format.blockBytes();
                                    assertThat(Float.valueOf(actual.get(JAVA_FLOAT, block + RowFormat.Q8_SCALE)))
                                            .isEqualTo(Float.valueOf(Math.abs(spoiler)));
                                    actual.asSlice(block, format.blockBytes()).fill((byte) 0);
                                    expected.asSlice(block, format.blockBytes()).fill((byte) 0);
                                }
                                assertThat(actual.toArray(JAVA_BYTE)).isEqualTo(expected.toArray(JAVA_BYTE));
                            }));
                }
            }
        }
    }

    private static List<RowFormat> formats(Kernels kernels) {
        return Stream.of(ElementType.values())
                .map(kernels::inputFormat)
                .distinct()
                .toList();
    }
}
