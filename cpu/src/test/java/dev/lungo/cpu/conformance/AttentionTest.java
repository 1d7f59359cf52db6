package dev.lungo.cpu.conformance;

import static dev.lungo.cpu.attention.AttentionKernels.SEGMENT;
import static dev.lungo.graph.backend.StepLimits.PAGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.AttentionCase.Chunk;
import dev.lungo.cpu.conformance.AttentionCase.Pages;
import dev.lungo.cpu.conformance.AttentionCase.Spec;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class AttentionTest {
    private static final int CAUSAL = Mask.CAUSAL.window();
    private static final int[] WINDOWS = {1, 2, 5, PAGE, PAGE + 9, SEGMENT, SEGMENT + 44, CAUSAL};

    @EachSubject
    void matchesTheReferenceAtEveryHeadSize(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (KvType type : KvType.values()) {
                for (int size : new int[] {1, 2, 7, 16, 17, 24, 40, 64, 80, 127, 128, 256}) {
                    // Steps of one to six tokens reach the kernel for each number of rows.
                    Spec spec = new Spec(type, 1, 1, size, CAUSAL, Pages.CONTIGUOUS, 1);
                    matchesReference(
                            rig,
                            spec,
                            1,
                            IntStream.range(0, 6)
                                    .mapToObj(i -> new Chunk(i, 6 * i, i + 1))
                                    .toArray(Chunk[]::new));
                }
            }
        }
    }

    @EachSubject
    void matchesTheReferenceAtTheLargestHeadSize(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (KvType type : List.of(KvType.F16, KvType.Q8_0)) {
                Spec spec = new Spec(type, 1, 2, KvState.MAX_HEAD_SIZE, CAUSAL, Pages.SCATTERED, 1);
                matchesReference(rig, spec, 1, new Chunk(0, 3, 2));
            }
        }
    }

    @EachSubject
    void matchesTheReferenceForEveryGroup(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (int group = 1; group <= 9; group++) {
                Spec spec =
                        new Spec(KvType.values()[group / 2 % 3], 2, group, 11, CAUSAL, Pages.values()[group % 3], 1);
                matchesReference(rig, spec, 2, new Chunk(0, 0, 25), new Chunk(1, SEGMENT - 2, 4), new Chunk(2, 70, 1));
                matchesReference(rig, spec, 2, new Chunk(0, SEGMENT + 3, 1), new Chunk(1, 0, 1));
            }
        }
    }

    @EachSubject
    void matchesTheReferenceAroundPageAndSegmentEdges(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (int window : WINDOWS) {
                for (Pages pages : Pages.values()) {
                    Spec spec = new Spec(
                            KvType.values()[(pages.ordinal() + window % 3) % 3],
                            1,
                            pages.ordinal() + 1,
                            9,
                            window,
                            pages,
                            1);
                    matchesReference(
                            rig,
                            spec,
                            1,
                            new Chunk(0, 0, 2 * PAGE + 3),
                            new Chunk(1, SEGMENT - 4, 11),
                            new Chunk(2, 2 * SEGMENT - 2, 5));
                    // Here the window's far end crosses the edges.
                    int reach = window == CAUSAL ? 0 : window;
                    matchesReference(
                            rig, spec, 1, new Chunk(0, reach + PAGE - 4, 7), new Chunk(1, reach + SEGMENT - 4, 7));
                    matchesReference(
                            rig,
                            spec,
                            1,
                            new Chunk(0, SEGMENT - 1, 1),
                            new Chunk(1, SEGMENT, 1),
                            new Chunk(2, 3 * SEGMENT + 1, 1));
                }
            }
        }
    }

    @EachSubject
    void matchesTheReferenceWhenScoresAreEqualOrFarApart(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (double spread : new double[] {0, 8, 60, 3000}) {
                Spec spec = new Spec(KvType.F32, 1, 2, 9, CAUSAL, Pages.RUNS, spread);
                matchesReference(rig, spec, 1, new Chunk(0, 0, 9), new Chunk(1, 2 * SEGMENT - 2, 5));
            }
        }
    }

    @EachSubject
    void bitsDoNotDependOnChunksPackingOrThreads(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (int window : new int[] {3, PAGE + 9, SEGMENT + 4, CAUSAL}) {
                // A group of seven cuts the tokens into two blocks.
                int group = window == 3 || window == CAUSAL ? 7 : 1;
                keepsItsBits(rig, new Spec(KvType.F16, group == 1 ? 2 : 1, group, 9, window, Pages.RUNS, 2));
            }
            // Two blocks, the second short, which each number of rows covers in other passes.
            keepsItsBits(rig, new Spec(KvType.Q8_0, 1, 1, 41, PAGE + 9, Pages.RUNS, 2));
            keepsItsBits(rig, new Spec(KvType.Q8_0, 1, 3, 41, 5, Pages.RUNS, 2));
        }
    }

    @EachSubject
    void bitsDoNotDependOnThePlan(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            for (int count : new int[] {1, 15}) {
                rig.check(count + " tokens", random -> {
                    Chunk chunk = new Chunk(0, SEGMENT + 3 - count, count);
                    Spec spec = new Spec(KvType.F16, 1, 7, 9, CAUSAL, Pages.RUNS, 1);
                    AttentionCase test = new AttentionCase(spec, rig, random, chunk.end());
                    float[][] usual = test.assertMatchesReference(2, chunk);
                    assertThat(test.runEveryPlan(count == 1, 2, chunk))
                            .hasSizeGreaterThan(2)
                            .allSatisfy((plan, rows) ->
                                    assertThat(rows).as(plan.tag()).isDeepEqualTo(usual));
                });
            }
        }
    }

    @EachSubject
    void bitsDoNotDependOnWherePagesLie(Subject subject) {
        try (Rig rig = new Rig(subject)) {
            List<float[][]> outputs = new ArrayList<>();
            for (Pages pages : Pages.values()) {
                rig.check("the same numbers in other pages", random -> {
                    Spec spec = new Spec(KvType.F16, 1, 2, 9, CAUSAL, pages, 2);
                    outputs.add(
                            new AttentionCase(spec, rig, random, 400).assertMatchesReference(1, new Chunk(0, 395, 5)));
                    assertThat(outputs.getLast()).as("%s", pages).isDeepEqualTo(outputs.getFirst());
                });
            }
        }
    }

    @EachSubject
    void aNanReachesExactlyTheTokensThatSeeIt(Subject subject) {
        int window = 4;
        try (Rig rig = new Rig(subject)) {
            for (int bad : new int[] {SEGMENT - 5, SEGMENT - 1, SEGMENT}) {
                for (boolean inKey : new boolean[] {true, false}) {
                    rig.check((inKey ? "key " : "value ") + bad, random -> {
                        Spec spec = new Spec(KvType.F16, 1, 1, 9, window, Pages.CONTIGUOUS, 1);
                        Chunk chunk = new Chunk(0, SEGMENT - 8, 16);
                        AttentionCase test = new AttentionCase(spec, rig, random, chunk.end());
                        float[][] clean = test.assertMatchesReference(1, chunk);
                        Arrays.fill((inKey ? test.keys : test.values)[0][bad], Float.NaN);
                        float[][] spoiled = test.run(rig.kernels, 1, chunk);
                        for (int row = 0; row < chunk.count(); row++) {
                            int distance = chunk.first() + row - bad;
                            float[] expected =
                                    distance >= 0 && distance < window ? Floats.of(9, _ -> Float.NaN) : clean[row];
                            Floats.assertSameBits("row " + row, spoiled[row], expected);
                        }
                    });
                }
            }
        }
    }

    @EachSubject
    void oneNumberThatNoByteCanHoldSpoilsTheTokensThatSeeIt(Subject subject) {
        int bad = 5;
        int window = 4;
        int size = 41;
        try (Rig rig = new Rig(subject)) {
            for (float number : new float[] {Float.NaN, Float.NEGATIVE_INFINITY, 1e7f}) {
                for (boolean inKey : new boolean[] {true, false}) {
                    rig.check((inKey ? "key " : "value ") + number, random -> {
                        Spec spec = new Spec(KvType.Q8_0, 1, 1, size, window, Pages.CONTIGUOUS, 1);
                        Chunk chunk = new Chunk(0, 0, 12);
                        AttentionCase test = new AttentionCase(spec, rig, random, chunk.end());
                        float[][] expected = test.assertMatchesReference(1, chunk);
                        (inKey ? test.keys : test.values)[0][bad][KvType.BLOCK + 2] = number;
                        float[][] spoiled = test.run(rig.kernels, 1, chunk);
                        for (int row = bad; row < bad + window; row++) {
                            Arrays.fill(expected[row], inKey ? 0 : KvType.BLOCK, size, Float.NaN);
                        }
                        for (int row = 0; row < chunk.count(); row++) {
                            Floats.assertSameBits("row " + row, spoiled[row], expected[row]);
                        }
                    });
                }
            }
        }
    }

    private static void keepsItsBits(Rig rig, Spec spec) {
        int first = 2 * SEGMENT - 14;
        int count = 30;
        rig.check(spec, random -> {
            AttentionCase test = new AttentionCase(spec, rig, random, first + count, 300);
            float[][] whole = test.assertMatchesReference(1, new Chunk(0, first, count));
            int[] sizes = {1, 1, 2, 1, 5, 3, 1, 1, 1, 7, 1, 6};
            int done = 0;
            for (int i = 0; i < sizes.length; i++) {
                Chunk own = new Chunk(0, first + done, sizes[i]);
                // Steps of lone tokens are split by segment, unless they travel with a longer chunk.
                Chunk[] step = i % 3 == 0 ? new Chunk[] {own} : new Chunk[] {new Chunk(1, 290, i % 3), own};
                float[][] rows = test.run(rig.kernels, 1 + i % 4, step);
                for (int row = i % 3; row < rows.length; row++) {
                    Floats.assertSameBits(Arrays.toString(step), rows[row], whole[done++]);
                }
            }
            assertThat(done).isEqualTo(count);
        });
    }

    /** The chunks are of the sequences 0, 1 and so on, each of which ends with its chunk. */
    private static void matchesReference(Rig rig, Spec spec, int threads, Chunk... chunks) {
        rig.check(spec + " " + Arrays.toString(chunks), random -> {
            int[] lengths = Stream.of(chunks).mapToInt(Chunk::end).toArray();
            new AttentionCase(spec, rig, random, lengths).assertMatchesReference(threads, chunks);
        });
    }
}
