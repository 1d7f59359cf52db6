package dev.lungo.cpu.conformance;

import static dev.lungo.cpu.conformance.Floats.UNIT;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.AttentionCase.Chunk;
import dev.lungo.cpu.conformance.AttentionCase.Pages;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.reference.RowCodec;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Activation;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the reference itself to examples worked by hand, and to the mathematical definitions in doubles. */
class ReferenceTest {
    @AutoClose
    private final Rig rig = new Rig(Subject.SCALAR);

    @Test
    void elementWiseOpsFollowTheirDefinitions() {
        float[] x = {1.5f, -2, 0};
        float[] y = {4, 0.25f, -1};
        assertRow(new Op.Encode(), x, y, 1.5, -2, 0);
        assertRow(new Op.Add(), x, y, 5.5, -1.75, -1);
        assertRow(new Op.Multiply(), x, y, 6, -0.5, 0);
    }

    @Test
    void activationsGiveTheirKnownValues() {
        float[] x = {0, 1, -1, 2};
        float[] y = {5, 2, -3, 0.5f};
        double[] silu = {0, 0.7310585786300049, -0.2689414213699951, 1.7615941559557646};
        double[] gelu = {0, 0.8411919906082768, -0.15880800939172324, 1.954597694087775};
        assertRow(new Op.Activate(Activation.SILU), x, y, silu);
        assertRow(new Op.Activate(Activation.GELU_TANH), x, y, gelu);
        assertRow(new Op.Gate(Activation.SILU), x, y, 0, 2 * silu[1], -3 * silu[2], silu[3] / 2);
        assertRow(new Op.Gate(Activation.GELU_TANH), x, y, 0, 2 * gelu[1], -3 * gelu[2], gelu[3] / 2);
    }

    @Test
    void rmsNormDividesEachHeadByTheRootOfItsMeanSquarePlusEpsilon() {
        // Mean squares of 12.5 and 32.5, so roots of 4 and 6.
        Op.Norm norm = new Op.Norm(Op.Norm.Kind.RMS, TestWeight.vector(2), null, 3.5f);
        assertRow(norm, new float[] {3, 4, -1, 8}, new float[] {2, -1}, 1.5, -1, -2 / 6.0, -8 / 6.0);
    }

    @Test
    void layerNormCentresEachHeadAndAddsItsBiasLast() {
        // Means of 3 and -10, and variances of 4 and 25.
        Op.Norm norm = new Op.Norm(Op.Norm.Kind.LAYER, TestWeight.vector(2), TestWeight.vector(2), 5);
        double root = Math.sqrt(30);
        assertRow(norm, new float[] {1, 5, -5, -15}, new float[] {3, 6, 10, 20}, 8, 24, 10 + 15 / root, 20 - 30 / root);
    }

    @Test
    void rotationMultipliesEachPairByItsComplexNumber() {
        // The first pair is multiplied by i and the second by 2 + 3i. Each head's last element is left alone.
        float[] x = {1, 2, 3, 4, 5, 10, 20, 30, 40, 50};
        assertRow(
                new Op.Rotate(new Rope(new float[2], 1, Rope.Pairing.NEIGHBOURS), 5),
                x,
                new float[] {0, 0, 2, 2, -1, 1, -3, 3},
                -2,
                1,
                -6,
                17,
                5,
                -20,
                10,
                -60,
                170,
                50);
        assertRow(
                new Op.Rotate(new Rope(new float[2], 1, Rope.Pairing.HALVES), 5),
                x,
                new float[] {0, 2, 0, 2, -1, -3, 1, 3},
                -3,
                -8,
                1,
                14,
                5,
                -30,
                -80,
                10,
                140,
                50);
    }

    @Test
    void q8RoundsToEvenAndRecordsItsSums() {
        float[] x = new float[18];
        System.arraycopy(new float[] {-254, 1, 3, 5, -7, 2.9f}, 0, x, 0, 6);
        x[15] = 20;
        x[16] = 100;
        ByteBuffer expected = ByteBuffer.allocate(48).order(ByteOrder.LITTLE_ENDIAN);
        expected.put(new byte[] {-127, 0, 2, 2, -4, 1}).put(15, (byte) 10).put(16, (byte) 50);
        // The first 16 bytes add up to -116, and all 32 to -66.
        expected.position(32).putFloat(2).putFloat(-132).putInt(128 * 116).putInt(128 * 66);
        assertThat(rig.encode(rig.kernels, RowFormat.Q8, x).toArray(JAVA_BYTE)).isEqualTo(expected.array());
    }

    @Test
    void q8IsWithinHalfAStepOfItsInput() {
        rig.check("Q8", random -> {
            float[] x = Floats.gaussian(random, 3 * RowFormat.BLOCK, 5);
            long row = rig.encode(rig.kernels, RowFormat.Q8, x).address();
            Floats.assertClose("input", x, i -> RowCodec.decode(RowFormat.Q8, row, i), i -> {
                int start = i - i % RowFormat.BLOCK;
                double peak = IntStream.range(start, start + RowFormat.BLOCK)
                        .mapToDouble(j -> Math.abs(x[j]))
                        .max()
                        .orElseThrow();
                return peak / 254 + 3 * UNIT * peak;
            });
        });
    }

    @Test
    void floatFormatsRoundToEvenAndPadWithZeros() {
        float[] x = {1, 0x1.01p0f, 0x1.03p0f, 0x1.010002p0f, -2, -Float.MIN_VALUE, Float.MAX_VALUE};
        short[] bf16 = {0x3f80, 0x3f80, 0x3f82, 0x3f81, (short) 0xc000, (short) 0x8000, 0x7f80};
        assertThat(rig.encode(rig.kernels, RowFormat.BF16, x).toArray(JAVA_SHORT))
                .isEqualTo(Arrays.copyOf(bf16, 32));
        assertThat(rig.encode(rig.kernels, RowFormat.PADDED_F32, x).toArray(JAVA_FLOAT))
                .isEqualTo(Arrays.copyOf(x, 32));
    }

    @Test
    void keysAreStoredByElementAndValuesByPosition() {
        KvLayout layout = new KvLayout(2, 2, KvType.F16, 2);
        MemorySegment cache = rig.memory.buffer("cache", layout.bytes());
        rig.kernels
                .kvWriter(layout)
                .write(
                        rig.memory.input("key", new float[] {1, -2}),
                        rig.memory.input("value", new float[] {0.5f, 65520}),
                        cache.address() + layout.key(1, 35),
                        cache.address() + layout.value(1, 35));
        // In halves, a head is two pages of 2 x 32 keys, and then 64 values padded to 16.
        int head = 128 + 64 * 16;
        short[] expected = new short[2 * head];
        Arrays.fill(expected, GuardedMemory.POISON);
        expected[head + 64 + 3] = 0x3c00;
        expected[head + 64 + 32 + 3] = (short) 0xc000;
        System.arraycopy(Arrays.copyOf(new short[] {0x3800, 0x7c00}, 16), 0, expected, head + 128 + 35 * 16, 16);
        assertThat(cache.toArray(JAVA_SHORT)).isEqualTo(expected);
    }

    @Test
    void quantisedKeysAndValuesAreFollowedByAScaleForEachBlock() {
        KvLayout layout = new KvLayout(1, 34, KvType.Q8_0, 2);
        MemorySegment cache = rig.memory.buffer("cache", layout.bytes());
        // The scales are 2 and 1/2, and ties go to the even code.
        float[] numbers = Arrays.copyOf(new float[] {-254, 5, 7, 1.1f}, 34);
        numbers[32] = -1.2f;
        numbers[33] = 63.5f;
        byte[] codes = Arrays.copyOf(new byte[] {-127, 2, 4, 1}, 48);
        codes[32] = -2;
        codes[33] = 127;
        long floats = rig.memory.input("numbers", numbers);
        rig.kernels
                .kvWriter(layout)
                .write(floats, floats, cache.address() + layout.key(0, 35), cache.address() + layout.value(0, 35));
        // Two pages of 34 x 32 codes and 2 x 32 scales, then 64 values of 48 codes and 2 scales, then 8 spare bytes.
        int page = 34 * 32 + 2 * 64;
        byte[] poison = new byte[2 * page + 64 * 52 + 8];
        Arrays.fill(poison, GuardedMemory.POISON);
        ByteBuffer expected = ByteBuffer.wrap(poison).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < 34; i++) {
            expected.put(page + 32 * i + 3, codes[i]);
        }
        expected.putShort(page + 34 * 32 + 6, (short) 0x4000).putShort(page + 34 * 32 + 64 + 6, (short) 0x3800);
        expected.position(2 * page + 35 * 52)
                .put(codes)
                .putShort((short) 0x4000)
                .putShort((short) 0x3800);
        assertThat(cache.toArray(JAVA_BYTE)).isEqualTo(expected.array());
        assertThat(layout.keyPageBytes()).isEqualTo(page);
        assertThat(layout.valueBytes()).isEqualTo(52);
    }

    @ParameterizedTest
    @EnumSource(ElementType.class)
    void aProductIsItsInitialValuePlusTheSumOfItsTerms(ElementType type) {
        for (ProductCase.Start start : ProductCase.Start.values()) {
            int columns = type.isQuantized() ? 512 : 77;
            ProductCase.Spec spec = new ProductCase.Spec(
                    type, 37, columns, 3, TestWeight.Fill.RANDOM, ProductCase.Inputs.RANDOM, start);
            rig.check(spec, random -> {
                ProductCase test = new ProductCase(spec, rig, random);
                float[][] actual = test.run(test.load(rig.kernels.matrix(test.weight, rig.memory)));
                for (int token = 0; token < spec.tokens(); token++) {
                    assertRounded(actual[token], test.sums(token, BlockDecoder.decode(test.weight), term -> term));
                }
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 40, Integer.MAX_VALUE})
    void attentionIsTheSoftmaxWeightedMeanOfTheVisibleValues(int window) {
        for (KvType type : KvType.values()) {
            AttentionCase.Spec spec = new AttentionCase.Spec(type, 2, 3, 7, window, Pages.SCATTERED, 2);
            rig.check(spec, random -> {
                AttentionCase test = new AttentionCase(spec, rig, random, 9, 70);
                float[][] actual = test.run(rig.kernels, 2, new Chunk(0, 0, 9), new Chunk(1, 60, 10));
                for (int row = 0; row < 19; row++) {
                    assertRounded(actual[row], (row < 9 ? test.define(0, row) : test.define(1, 51 + row)).output());
                }
            });
        }
    }

    private void assertRow(Op.RowWise op, float[] first, float[] second, double... expected) {
        rig.check(op.getClass().getSimpleName(), _ -> assertRounded(rig.row(rig.kernels, op, first, second), expected));
    }

    /** One rounding to float, and next to nothing for doubles that were added in another order. */
    private static void assertRounded(float[] actual, double[] expected) {
        assertThat(actual).hasSize(expected.length);
        Floats.assertClose("output", actual, i -> expected[i], i -> UNIT * Math.abs(expected[i]) + 1e-12);
    }
}
