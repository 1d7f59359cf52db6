package dev.lungo.cuda.standin;

import static java.lang.Float.floatToRawIntBits;
import static java.lang.Float.intBitsToFloat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.testing.Rig;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds each intrinsic to values computed here. Passing on a real GPU too is what vouches for the stand-in. */
class IntrinsicsTest {
    private static final int THREADS = 256;
    private static final int WORDS = 12;
    private static final float[] EDGES = {
        0f,
        -0f,
        1f,
        0.5f,
        1.5f,
        -2.5f,
        0x1.01p0f,
        0x1.03p0f,
        0x1.002p0f,
        65520f,
        0x1p-25f,
        0x1.8p-24f,
        0x1p-140f,
        Float.MAX_VALUE,
        Float.NEGATIVE_INFINITY,
        Float.NaN
    };

    @AutoClose
    private final Rig rig = new Rig();

    private final Random random = new Random(9);
    private final int[][] in = new int[THREADS][];

    IntrinsicsTest() {
        Arrays.setAll(in, _ -> random.ints(WORDS).toArray());
    }

    @Test
    void bytesArePickedByThreeBitsAndMasksApplied() {
        int[][] out = run("BITS");
        for (int t = 0; t < THREADS; t++) {
            int a = in[t][0];
            int b = in[t][1];
            ByteBuffer source = ByteBuffer.allocate(8)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(a)
                    .putInt(b);
            ByteBuffer picked = ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN);
            for (int place = 0; place < 4; place++) {
                picked.put(source.get((in[t][2] >> (4 * place)) & 7));
            }
            assertThat(out[t])
                    .startsWith(
                            picked.getInt(0),
                            (a & b) | in[t][2],
                            Math.min(a, b),
                            Math.max(a, b),
                            Integer.compareUnsigned(a, b) < 0 ? a : b,
                            (a & 3) * (a & 3));
        }
    }

    @Test
    void conversionsRoundToNearestEven() {
        for (int t = 0; t < THREADS; t++) {
            in[t][0] = floatToRawIntBits(EDGES[t % EDGES.length]);
            in[t][1] = floatToRawIntBits(Math.scalb((float) random.nextGaussian(), random.nextInt(-26, 17)));
        }
        int[][] out = run("CONVERSIONS");
        for (int t = 0; t < THREADS; t++) {
            for (int half = 0; half < 2; half++) {
                float value = intBitsToFloat(in[t][half]);
                boolean kept = value == 0 || !Float.isFinite(value);
                assertSame(bfloat(out[t][0], half), kept ? value : nearestBfloat(new BigDecimal(value)), t);
                assertSame(
                        Float.float16ToFloat((short) (out[t][1] >> (16 * half))),
                        Float.float16ToFloat(Float.floatToFloat16(value)),
                        t);
            }
            assertSame(intBitsToFloat(out[t][2]), Float.float16ToFloat((short) in[t][2]), t);
        }
    }

    @Test
    void packedFmaRoundsOnce() {
        for (int t = 0; t < THREADS; t++) {
            // The low halves' products are ties, which an addend too small for a float, or a double, must break.
            in[t][3] = pack(1 + (2 * (t % 16) + 1) / 128f, (float) random.nextGaussian());
            in[t][4] = pack(t % 32 < 16 ? 1.5f : -1.5f, (float) random.nextGaussian());
            in[t][5] = pack(
                    new float[] {0, 0x1p-30f, -0x1p-30f, 0x1p-80f, -0x1p-80f}[t % 5], (float) random.nextGaussian());
        }
        int[][] out = run("CONVERSIONS");
        for (int t = 0; t < THREADS; t++) {
            for (int half = 0; half < 2; half++) {
                BigDecimal exact = new BigDecimal(bfloat(in[t][3], half))
                        .multiply(new BigDecimal(bfloat(in[t][4], half)))
                        .add(new BigDecimal(bfloat(in[t][5], half)));
                assertSame(bfloat(out[t][3], half), nearestBfloat(exact), t);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void arithmeticIsExactAndNeverContracted(boolean atEdges) {
        for (int t = 0; t < THREADS; t++) {
            in[t][0] = floatToRawIntBits(atEdges ? EDGES[t % EDGES.length] : (float) random.nextGaussian(0, 9));
            in[t][1] = floatToRawIntBits(atEdges ? EDGES[t / EDGES.length] : (float) random.nextGaussian());
            in[t][2] = floatToRawIntBits((float) random.nextGaussian());
        }
        int[][] out = run("EXACT");
        for (int t = 0; t < THREADS; t++) {
            float x = intBitsToFloat(in[t][0]);
            float y = intBitsToFloat(in[t][1]);
            float z = intBitsToFloat(in[t][2]);
            float[] expected = {
                Math.fma(x, y, z),
                x * y + z,
                Float.isNaN(x) ? y : Float.isNaN(y) ? x : Math.max(x, y),
                Float.isNaN(x) ? y : Float.isNaN(y) ? x : Math.min(x, y),
                (float) Math.sqrt(Math.abs(x)),
                (float) Math.rint(x),
                x / y
            };
            for (int i = 0; i < expected.length; i++) {
                assertSame(intBitsToFloat(out[t][i]), expected[i], t);
            }
        }
    }

    /** The CUDA programming guide allows each of them two units in the last place from the correctly rounded result. */
    @Test
    void approximationsStayWithinTwoUnits() {
        for (int t = 0; t < THREADS; t++) {
            in[t][0] = floatToRawIntBits(t == 0 ? 0 : t == 1 ? -126.5f : random.nextFloat(-140, 100));
            in[t][1] = floatToRawIntBits(random.nextFloat(0.01f, 130_000));
            in[t][2] = floatToRawIntBits(t == 2 ? 0x1p127f : random.nextFloat(0.5f, 1000));
        }
        int[][] out = run("APPROXIMATE");
        assertSame(intBitsToFloat(out[0][0]), 1, 0);
        for (int t = 0; t < THREADS; t++) {
            double x = intBitsToFloat(in[t][0]);
            double y = intBitsToFloat(in[t][1]);
            double z = intBitsToFloat(in[t][2]);
            double[] expected = {
                x < -126 ? 0 : Math.pow(2, x),
                Math.pow(2, x),
                Math.exp(x / 2),
                1 / Math.sqrt(y),
                Math.sin(y),
                Math.cos(y),
                t == 2 ? 0 : x / z
            };
            for (int i = 0; i < expected.length; i++) {
                float rounded = (float) expected[i];
                assertThat(intBitsToFloat(out[t][i]))
                        .as("function %d, thread %d", i, t)
                        .isCloseTo(rounded, within(2 * Math.ulp(rounded)));
            }
        }
    }

    @Test
    void shufflesReadTheLaneThatTheyName() {
        int[][] out = run("SHUFFLES");
        for (int t = 0; t < THREADS; t++) {
            assertThat(out[t])
                    .as("thread %d", t)
                    .startsWith(
                            in[t / 32 * 32 + (in[t][2] & 31)][0],
                            in[t / 8 * 8 + 3][0],
                            in[t ^ 5][0],
                            in[(t & 8) == 0 ? t : t ^ 9][0],
                            in[t ^ 16][0],
                            in[t ^ 16][1],
                            in[t ^ ((t & 16) == 0 ? 2 : 1)][0]);
        }
    }

    @Test
    void matricesAreLoadedByRowsOrByColumns() {
        int[][] out = run("MATRICES");
        for (int t = 0; t < THREADS; t++) {
            int group = t % 32 / 4;
            int pair = t % 4 * 2;
            for (int matrix = 0; matrix < 4; matrix++) {
                int firstPointer = t / 32 * 32 + 8 * matrix;
                IntBinaryOperator element = (row, column) ->
                        (in[in[firstPointer + row][4] & (THREADS - 1)][column / 2] >> (column % 2 * 16)) & 0xffff;
                assertThat(out[t][matrix])
                        .isEqualTo(element.applyAsInt(group, pair) | (element.applyAsInt(group, pair + 1) << 16));
                assertThat(out[t][4 + matrix])
                        .isEqualTo(element.applyAsInt(pair, group) | (element.applyAsInt(pair + 1, group) << 16));
            }
        }
    }

    /** Small integers, whose sums are exact however the hardware rounds. Places are those of the PTX ISA's m16n8k16. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mmaIsAMatrixProduct(boolean half) {
        int[][] a = integers(16, 16);
        int[][] b = integers(16, 8);
        int[][] c = integers(16, 8);
        IntUnaryOperator encode =
                value -> half ? Float.floatToFloat16(value) & 0xffff : floatToRawIntBits(value) >>> 16;
        for (int t = 0; t < THREADS; t++) {
            int group = t % 32 / 4;
            int pair = t % 4 * 2;
            Arrays.fill(in[t], 0);
            for (int i = 0; i < 8; i++) {
                int row = i < 2 || (i >= 4 && i < 6) ? group : group + 8;
                in[t][4 + i / 2] |= encode.applyAsInt(a[row][pair + i % 2 + (i < 4 ? 0 : 8)]) << (i % 2 * 16);
            }
            for (int i = 0; i < 4; i++) {
                in[t][8 + i / 2] |= encode.applyAsInt(b[pair + i % 2 + (i < 2 ? 0 : 8)][group]) << (i % 2 * 16);
                in[t][i] = floatToRawIntBits(c[i < 2 ? group : group + 8][pair + i % 2]);
            }
            in[t][10] = half ? 1 : 0;
        }
        int[][] out = run("MMA");
        for (int t = 0; t < THREADS; t++) {
            for (int i = 0; i < 4; i++) {
                int row = t % 32 / 4 + (i < 2 ? 0 : 8);
                int column = t % 4 * 2 + i % 2;
                int product = IntStream.range(0, 16)
                        .map(k -> a[row][k] * b[k][column])
                        .sum();
                assertSame(intBitsToFloat(out[t][i]), product + c[row][column], t);
            }
        }
    }

    @Test
    void awaitedCopiesHaveArrivedAndUnwantedOnesAreZero() {
        int[][] out = run("COPIES");
        for (int t = 0; t < THREADS; t++) {
            int[] expected = in[t].clone();
            System.arraycopy(in[THREADS - 1 - t], 0, expected, 0, 4);
            if (t % 3 == 0) {
                Arrays.fill(expected, 4, 8, 0);
            }
            assertThat(out[t]).as("thread %d", t).isEqualTo(expected);
        }
    }

    @Test
    void streamingLoadsKeepTheOrderOfWords() {
        int[][] out = run("LOADS");
        for (int t = 0; t < THREADS; t++) {
            assertThat(out[t]).startsWith(in[t][8], in[t][9], in[t][10], in[t][11], in[t][2], in[t][3], in[t][5]);
        }
    }

    @Test
    void barriersOrderWritesAndDoNotWaitForThreadsThatReturned() {
        int[][] out = run("BARRIERS");
        for (int t = 0; t < THREADS; t++) {
            assertThat(out[t]).startsWith(in[t ^ 31][0], t < THREADS - 32 ? in[THREADS - 33 - t][1] : 0);
        }
    }

    private int[][] run(String intrinsic) {
        Kernel kernel = rig.kernels.get(KernelSource.of("test_intrinsic", THREADS)
                .with("CASE", intrinsic)
                .withShared(48 * THREADS));
        long inputs = rig.upload(Arrays.stream(in).flatMapToInt(Arrays::stream).toArray());
        long outputs = rig.upload(new int[THREADS * WORDS]);
        rig.stream.launch(kernel, new Grid(1, 1), inputs, outputs);
        int[] words = rig.download(outputs, THREADS * WORDS);
        return IntStream.range(0, THREADS)
                .mapToObj(t -> Arrays.copyOfRange(words, t * WORDS, (t + 1) * WORDS))
                .toArray(int[][]::new);
    }

    private int[][] integers(int rows, int columns) {
        return Stream.generate(() -> random.ints(columns, -30, 31).toArray())
                .limit(rows)
                .toArray(int[][]::new);
    }

    /** Tells the zeros apart, but not one NaN from another. */
    private static void assertSame(float actual, float expected, int thread) {
        assertThat(Float.toHexString(actual)).as("thread %d", thread).isEqualTo(Float.toHexString(expected));
    }

    private static int pack(float low, float high) {
        return (floatToRawIntBits(low) >>> 16) | (floatToRawIntBits(high) & 0xffff0000);
    }

    private static float bfloat(int pair, int half) {
        return intBitsToFloat((pair >> (16 * half)) << 16);
    }

    /** By the distances to its neighbours, with infinity standing for 2^128. */
    private static float nearestBfloat(BigDecimal exact) {
        int below = floatToRawIntBits(exact.abs().floatValue()) >>> 16;
        BigDecimal middle = new BigDecimal((bfloat(below, 0) + Math.min(0x1p128, bfloat(below + 1, 0))) / 2);
        int side = exact.abs().compareTo(middle);
        return exact.signum() * bfloat(side > 0 || (side == 0 && below % 2 == 1) ? below + 1 : below, 0);
    }
}
