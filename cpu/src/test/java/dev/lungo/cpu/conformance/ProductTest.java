package dev.lungo.cpu.conformance;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.lungo.cpu.conformance.ProductCase.Inputs;
import dev.lungo.cpu.conformance.ProductCase.Spec;
import dev.lungo.cpu.conformance.ProductCase.Start;
import dev.lungo.cpu.conformance.TestWeight.Fill;
import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.ProductPlan;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.panel.PanelMatrix;
import dev.lungo.cpu.panel.PanelPlan;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProductTest {
    private static final int[] TOKEN_COUNTS = {1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 35};

    /** Each differs from another type only in its table or its cells, so a sweep of sizes would repeat that one's. */
    private static final Set<ElementType> VARIANTS = EnumSet.of(
            ElementType.Q3_K,
            ElementType.IQ4_XS,
            ElementType.IQ3_S,
            ElementType.IQ3_XXS,
            ElementType.IQ2_S,
            ElementType.IQ2_XXS,
            ElementType.IQ1_M,
            ElementType.IQ1_S,
            ElementType.TQ2_0,
            ElementType.TQ1_0,
            ElementType.NVFP4,
            ElementType.Q1_0);

    @EachSubject
    void matchesTheReferenceAtEveryTokenCount(Subject subject) {
        sweepTypes(subject, (rig, type) -> {
            for (int tokens : TOKEN_COUNTS) {
                Start start = Start.values()[(tokens + type.ordinal()) % 3];
                matchesReference(rig, new Spec(type, 37, columns(type, 77), tokens, Fill.RANDOM, Inputs.RANDOM, start));
            }
        });
    }

    @EachSubject
    void matchesTheReferenceAtOddShapes(Subject subject) {
        int[][] shapes = {{1, 1}, {15, 31}, {16, 32}, {17, 33}, {32, 2}, {33, 255}, {256, 7}, {3, 1101}};
        sweepTypes(subject, (rig, type) -> {
            for (int[] shape : shapes) {
                for (int tokens : new int[] {1, 18}) {
                    Start start = tokens == 1 ? Start.BIAS : Start.RESIDUAL;
                    matchesReference(
                            rig,
                            new Spec(
                                    type,
                                    shape[0],
                                    columns(type, shape[1]),
                                    tokens,
                                    Fill.RANDOM,
                                    Inputs.RANDOM,
                                    start));
                }
            }
        });
    }

    @EachSubject
    void matchesTheReferenceAtExtremeValues(Subject subject) {
        forEachType(subject, (rig, type) -> {
            for (Fill fill : Fill.values()) {
                for (Inputs inputs : EnumSet.complementOf(EnumSet.of(Inputs.ONE_NAN))) {
                    for (int tokens : new int[] {4, 17}) {
                        matchesReference(rig, new Spec(type, 13, columns(type, 77), tokens, fill, inputs, Start.ZERO));
                    }
                }
            }
        });
    }

    @EachSubject
    void matchesTheReferenceWhenTokensFillSeveralTasks(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (ElementType type : List.of(ElementType.BF16, ElementType.Q4_0)) {
                matchesReference(rig, new Spec(type, 35, 64, 301, Fill.RANDOM, Inputs.RANDOM, Start.RESIDUAL));
            }
        }
    }

    @EachSubject
    void bitsDoNotDependOnTheBatchOrTheThreads(Subject subject) {
        sweepTypes(subject, (rig, type) -> {
            Spec spec = new Spec(type, 67, columns(type, 531), 19, Fill.RANDOM, Inputs.RANDOM, Start.RESIDUAL);
            rig.check(spec, random -> {
                ProductCase test = new ProductCase(spec, rig, random);
                Matrix matrix = test.load(rig.kernels.matrix(test.weight, rig.memory));
                float[][] together = test.run(matrix);
                // Tokens, the tokens that the product was chosen for, and threads.
                int[][] runs = {
                    {1, 1, 1}, {1, 512, 2}, {2, 2, 3}, {3, 4, 64}, {7, 8, 2}, {16, 16, 1}, {17, 32, 4}, {19, 1, 2}
                };
                for (int[] run : runs) {
                    int first = random.nextInt(spec.tokens() - run[0] + 1);
                    float[][] part = test.run(
                            matrix, matrix.plans(run[1], run[2]).getFirst().bind(matrix), first, run[0]);
                    assertSameRows(Arrays.toString(run), part, together, first);
                }
            });
        });
    }

    @EachSubject
    void bitsDoNotDependOnThePlan(Subject subject) {
        forEachType(subject, (rig, type) -> {
            Spec spec = new Spec(type, 35, columns(type, 531), 9, Fill.RANDOM, Inputs.RANDOM, Start.RESIDUAL);
            rig.check(spec, random -> {
                ProductCase test = new ProductCase(spec, rig, random);
                PanelMatrix matrix = (PanelMatrix) test.load(rig.kernels.matrix(test.weight, rig.memory));
                float[][] usual = test.run(matrix);
                test.assertMatchesReference(usual);
                for (PanelPlan plan : plans(matrix, random)) {
                    assertSameRows(plan.toString(), test.run(matrix, matrix.product(plan), 0, spec.tokens()), usual, 0);
                }
            });
        });
    }

    /** At either panel width, these rows leave panels over for some numbers of streams and none for others. */
    @EachSubject
    void bitsDoNotDependOnTheStreams(Subject subject) {
        sweepTypes(subject, (rig, type) -> {
            Spec spec = new Spec(type, 9 * 32 - 5, columns(type, 70), 3, Fill.RANDOM, Inputs.RANDOM, Start.RESIDUAL);
            rig.check(spec, random -> {
                ProductCase test = new ProductCase(spec, rig, random);
                PanelMatrix matrix = (PanelMatrix) test.load(rig.kernels.matrix(test.weight, rig.memory));
                float[][] single = test.run(matrix, matrix.product(new PanelPlan(1, false, 256, 3, 1, 0, 1)), 0, 3);
                test.assertMatchesReference(single);
                int height = Math.min(2, matrix.kernels().maxTileTokens(matrix.layout()));
                for (int streams = 2; streams <= matrix.kernels().maxStreams(matrix.layout(), height); streams++) {
                    PanelPlan plan = new PanelPlan(height, false, 32 * streams, 3, streams - 1, 512, streams);
                    assertSameRows(plan.toString(), test.run(matrix, matrix.product(plan), 0, 3), single, 0);
                }
            });
        });
    }

    @EachSubject
    void everyOfferedPlanGivesTheSameBits(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (ElementType type : List.of(ElementType.BF16, ElementType.Q8_0, ElementType.Q5_K)) {
                Spec spec = new Spec(type, 131, columns(type, 64), 17, Fill.RANDOM, Inputs.RANDOM, Start.BIAS);
                rig.check(spec, random -> {
                    ProductCase test = new ProductCase(spec, rig, random);
                    Matrix matrix = test.load(rig.kernels.matrix(test.weight, rig.memory));
                    float[][] usual = test.run(matrix);
                    test.assertMatchesReference(usual);
                    for (int tokens : new int[] {1, 4, 8, 17}) {
                        for (ProductPlan plan : matrix.plans(tokens, 2)) {
                            assertSameRows(plan.tag(), test.run(matrix, plan.bind(matrix), 0, tokens), usual, 0);
                        }
                    }
                });
            }
        }
    }

    @EachSubject
    void theLongestUnpackedChunkFitsItsScratchMemory(Subject subject) {
        int most = PanelPlan.MAX_UNPACKED_INPUTS;
        sweepTypes(subject, (rig, type) -> {
            Spec spec = new Spec(type, 3, 2 * most, 1, Fill.RANDOM, Inputs.RANDOM, Start.BIAS);
            rig.check(spec, random -> {
                ProductCase test = new ProductCase(spec, rig, random);
                PanelMatrix matrix = (PanelMatrix) test.load(rig.kernels.matrix(test.weight, rig.memory));
                PanelPlan plan = new PanelPlan(1, matrix.kernels().unpacked(matrix.layout()) != null, most, 1, 1, 0, 1);
                test.assertMatchesReference(test.run(matrix, matrix.product(plan), 0, 1));
            });
        });
    }

    @ParameterizedTest
    @EnumSource(Subject.class)
    void aRowReadsBackAsItsBlocksDecode(Subject subject) {
        forEachType(subject, (rig, type) -> {
            for (Fill fill : Fill.values()) {
                Spec spec = new Spec(type, 35, columns(type, 301), 1, fill, Inputs.RANDOM, Start.ZERO);
                rig.check(spec, random -> {
                    ProductCase test = new ProductCase(spec, rig, random);
                    Matrix matrix = test.load(rig.kernels.matrix(test.weight, rig.memory));
                    float[] decoded = BlockDecoder.decode(test.weight);
                    MemorySegment output = rig.memory.buffer("row", 4L * spec.columns());
                    for (int row = 0; row < spec.rows(); row++) {
                        matrix.readRow(row, output.fill(GuardedMemory.POISON).address());
                        int start = row * spec.columns();
                        Floats.assertClose("row " + row, output.toArray(JAVA_FLOAT), i -> decoded[start + i], _ -> 0);
                    }
                });
            }
        });
    }

    @Test
    void quantisedProductsHaveTheSameBitsOnEveryTarget() {
        Map<Spec, float[][]> firstSeen = new HashMap<>();
        for (Subject subject : Subject.values()) {
            if (!subject.isGenerated() || subject.needsAnotherCpu()) {
                continue;
            }
            forEachType(subject, (rig, type) -> {
                for (Fill fill : type.isQuantized() ? Fill.values() : new Fill[0]) {
                    Inputs inputs = Inputs.values()[fill.ordinal() % 3];
                    Spec spec = new Spec(
                            type, 35, columns(type, 301), fill == Fill.RANDOM ? 17 : 3, fill, inputs, Start.BIAS);
                    rig.check(spec, random -> {
                        ProductCase test = new ProductCase(spec, rig, random);
                        float[][] actual = test.run(test.load(rig.kernels.matrix(test.weight, rig.memory)));
                        assertSameRows(
                                "against the first target", actual, firstSeen.computeIfAbsent(spec, _ -> actual), 0);
                    });
                }
            });
        }
    }

    @EachSubject
    void aNanInputSpoilsItsOwnTokenAndNoOther(Subject subject) {
        forEachType(subject, (rig, type) -> {
            for (int tokens : new int[] {4, 17}) {
                matchesReference(
                        rig, new Spec(type, 13, columns(type, 77), tokens, Fill.RANDOM, Inputs.ONE_NAN, Start.BIAS));
            }
        });
    }

    /** Every tile height, packed and unpacked, each with some chunk, task size and prefetch distance. */
    private static List<PanelPlan> plans(PanelMatrix matrix, Random random) {
        int[] chunks = {1, 32, 96, 256, 512, 2048};
        List<PanelPlan> plans = new ArrayList<>();
        for (boolean unpack : new boolean[] {false, true}) {
            PanelLayout layout = unpack ? matrix.kernels().unpacked(matrix.layout()) : matrix.layout();
            for (int height = 1; layout != null && height <= matrix.kernels().maxTileTokens(layout); height++) {
                plans.add(new PanelPlan(
                        height,
                        unpack,
                        chunks[plans.size() % chunks.length],
                        random.nextInt(height, 12),
                        random.nextInt(1, 4),
                        1024 * random.nextInt(2),
                        1));
            }
        }
        return plans;
    }

    private static void matchesReference(Rig rig, Spec spec) {
        rig.check(spec, random -> {
            ProductCase test = new ProductCase(spec, rig, random);
            test.assertMatchesReference(test.run(test.load(rig.kernels.matrix(test.weight, rig.memory))));
        });
    }

    private static void assertSameRows(String what, float[][] part, float[][] whole, int first) {
        for (int token = 0; token < part.length; token++) {
            Floats.assertSameBits(what + ", token " + (first + token), part[token], whole[first + token]);
        }
    }

    /** At least this many, in whole blocks. */
    private static int columns(ElementType type, int least) {
        return Math.ceilDiv(least, type.blockElements()) * type.blockElements();
    }

    private interface TypeCheck {
        void run(Rig rig, ElementType type);
    }

    /** The interpreter is slow, so it leaves the variants to the other tests. */
    private static void sweepTypes(Subject subject, TypeCheck check) {
        forEachType(subject, (rig, type) -> {
            if (!subject.isInterpreted() || !VARIANTS.contains(type)) {
                check.run(rig, type);
            }
        });
    }

    private static void forEachType(Subject subject, TypeCheck check) {
        try (Rig rig = new Rig(subject)) {
            for (ElementType type : ElementType.values()) {
                check.run(rig, type);
            }
        }
    }
}
