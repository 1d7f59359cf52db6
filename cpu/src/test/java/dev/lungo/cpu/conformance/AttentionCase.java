package dev.lungo.cpu.conformance;

import static dev.lungo.cpu.attention.AttentionKernels.SEGMENT;
import static dev.lungo.cpu.conformance.Floats.UNIT;
import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.RowFormat;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some sequences' queries, keys and values, of which any chunks can be run as a step. */
final class AttentionCase {
    enum Pages {
        CONTIGUOUS,
        SCATTERED,
        /** Neighbours in pairs, with a free page between the pairs. */
        RUNS
    }

    /** @param spread about how far scores lie from zero */
    record Spec(KvType type, int kvHeads, int group, int headSize, int window, Pages pages, double spread) {}

    /** The positions {@code [first, first + count)} of a sequence. */
    record Chunk(int sequence, int first, int count) {
        int end() {
            return first + count;
        }
    }

    /** The same for every case, so that cases of one head size share their code. */
    private static final int PAGES = 96;

    /** By sequence and position, each a row of heads. Keys and values are exact in the cache's type. */
    final float[][][] keys;

    final float[][][] values;

    private final Spec spec;
    private final Rig rig;
    private final KvLayout layout;
    private final Op.Attend op;
    private final int[][] pageTables;
    private final long querySeed;

    AttentionCase(Spec spec, Rig rig, Random random, int... lengths) {
        this.spec = spec;
        this.rig = rig;
        KvState state = new KvState(0, spec.kvHeads(), spec.headSize(), new Mask(spec.window()));
        layout = new KvLayout(state, spec.type(), PAGES);
        op = new Op.Attend(state, spec.kvHeads() * spec.group(), (float) (1 / Math.sqrt(spec.headSize())));
        keys = IntStream.of(lengths).mapToObj(length -> cached(length, random)).toArray(float[][][]::new);
        values =
                IntStream.of(lengths).mapToObj(length -> cached(length, random)).toArray(float[][][]::new);
        querySeed = random.nextLong();
        List<Integer> free = new ArrayList<>(IntStream.range(0, PAGES)
                .filter(page -> spec.pages() != Pages.RUNS || page % 3 != 2)
                .boxed()
                .toList());
        if (spec.pages() == Pages.SCATTERED) {
            Collections.shuffle(free, random);
        }
        pageTables = new int[lengths.length][];
        for (int sequence = 0; sequence < lengths.length; sequence++) {
            pageTables[sequence] = new int[StepLimits.pagesFor(lengths[sequence])];
            Arrays.setAll(pageTables[sequence], _ -> free.removeFirst());
        }
    }

    /** One step's output rows. The cache holds NaN wherever no token of this step may look. */
    float[][] run(Kernels kernels, int threads, Chunk... chunks) {
        return run(kernels.attention(layout, op, threads), threads, chunks);
    }

    /** The same step's rows under each plan that is offered for it. */
    Map<AttentionPlan, float[][]> runEveryPlan(boolean decoding, int threads, Chunk... chunks) {
        Attention attention = rig.kernels.attention(layout, op, threads);
        Map<AttentionPlan, float[][]> outputs = new LinkedHashMap<>();
        for (AttentionPlan plan : attention.plans(decoding)) {
            attention.use(plan);
            outputs.put(plan, run(attention, threads, chunks));
        }
        return outputs;
    }

    private float[][] run(Attention attention, int threads, Chunk... chunks) {
        float[][] rows = Stream.of(chunks)
                .flatMap(chunk -> IntStream.range(chunk.first(), chunk.end()).mapToObj(p -> query(chunk.sequence(), p)))
                .toArray(float[][]::new);
        StepView step = step(rows.length, chunks);
        long queries = rig.memory.input("queries", rows);
        long cache = rig.memory.input(
                "cache", layout.bytes(), to -> Stream.of(chunks).forEach(chunk -> store(chunk, to.address())));
        int width = op.queryHeads() * spec.headSize();
        MemorySegment output = rig.memory.buffer("outputs", (long) rows.length * RowFormat.F32.strideBytes(width));
        long workspace =
                rig.memory.buffer("workspace", attention.workspaceBytes()).address();
        rig.execute(
                threads,
                context -> attention.run(context::parallelFor, step, queries, cache, output.address(), workspace));
        return GuardedMemory.rows(output, width);
    }

    /** Runs a step on the rig's kernels and on the reference, and returns the former's rows. */
    float[][] assertMatchesReference(int threads, Chunk... chunks) {
        float[][] actual = run(rig.kernels, threads, chunks);
        float[][] expected = run(Rig.REFERENCE, 1, chunks);
        int row = 0;
        for (Chunk chunk : chunks) {
            for (int position = chunk.first(); position < chunk.end(); position++) {
                float[] wanted = expected[row];
                double[] tolerance = define(chunk.sequence(), position).tolerance();
                Floats.assertClose(chunk + ", position " + position, actual[row++], i -> wanted[i], i -> tolerance[i]);
            }
        }
        return actual;
    }

    /** A token's output from the definition, and how far arithmetic in floats may stray from it. */
    record Defined(double[] output, double[] tolerance) {}

    Defined define(int sequence, int position) {
        int size = spec.headSize();
        int first = firstVisible(position);
        int count = position + 1 - first;
        float[] query = query(sequence, position);
        Defined defined = new Defined(new double[query.length], new double[query.length]);
        for (int head = 0; head < op.queryHeads(); head++) {
            int own = head * size;
            int shared = head / spec.group() * size;
            double[] scores = new double[count];
            double largestMagnitude = 0;
            for (int p = 0; p < count; p++) {
                double magnitude = 0;
                for (int i = 0; i < size; i++) {
                    double term = (double) op.scale() * query[own + i] * keys[sequence][first + p][shared + i];
                    scores[p] += term;
                    magnitude += Math.abs(term);
                }
                largestMagnitude = Math.max(largestMagnitude, magnitude);
            }
            double highest = Arrays.stream(scores).max().orElseThrow();
            double[] shares = Arrays.stream(scores)
                    .map(score -> Math.exp(score - highest))
                    .toArray();
            double total = Arrays.stream(shares).sum();
            // A score's absolute error is its share's relative one. Sums round once per position of a segment, and
            // exponentials a few times per segment. All of it enters both the weighted sum and the total.
            double roundings = (size + 3) * largestMagnitude + Math.min(count, SEGMENT) + 8 * (count / SEGMENT + 2);
            for (int p = 0; p < count; p++) {
                double share = shares[p] / total;
                for (int i = 0; i < size; i++) {
                    double value = values[sequence][first + p][shared + i];
                    defined.output()[own + i] += share * value;
                    defined.tolerance()[own + i] +=
                            (2 * roundings * UNIT * share + 2 * Float.MIN_NORMAL) * Math.abs(value);
                }
            }
        }
        return defined;
    }

    private int firstVisible(int position) {
        return position < spec.window() ? 0 : position + 1 - spec.window();
    }

    /** Made on demand, because few positions of a deep sequence ever ask. */
    private float[] query(int sequence, int position) {
        Random random = new Random((querySeed + sequence + 64L * position) * 0x9e3779b97f4a7c15L);
        return Floats.gaussian(random, op.queryHeads() * spec.headSize(), spec.spread());
    }

    private float[][] cached(int length, Random random) {
        return Stream.generate(() -> spec.type() == KvType.Q8_0 ? blocks(random) : floats(random))
                .limit(length)
                .toArray(float[][]::new);
    }

    private float[] floats(Random random) {
        return Floats.of(spec.kvHeads() * spec.headSize(), _ -> {
            float x = random.nextFloat(-2, 2);
            return spec.type() == KvType.F16 ? toHalf(x) : x;
        });
    }

    /** Each block is whole multiples of its own scale, of which the largest is 127. */
    private float[] blocks(Random random) {
        float[] row = new float[spec.kvHeads() * spec.headSize()];
        for (int first = 0; first < row.length; ) {
            int count = Math.min(KvType.BLOCK, spec.headSize() - first % spec.headSize());
            float scale = toHalf(random.nextFloat(0.1f, 2) / 127);
            int peak = random.nextInt(count);
            for (int i = 0; i < count; i++) {
                row[first + i] = scale * (i != peak ? random.nextInt(-127, 128) : random.nextBoolean() ? 127 : -127);
            }
            first += count;
        }
        return row;
    }

    private static float toHalf(float x) {
        return Float.float16ToFloat(Float.floatToFloat16(x));
    }

    private StepView step(int tokens, Chunk... chunks) {
        StepLayout fields = new StepLayout(new StepLimits(tokens, chunks.length, PAGES * PAGE, PAGES));
        StepView view = new StepView(fields);
        view.pointAt(rig.memory.input("step", fields.bytes(), memory -> {
            StepBuffer step = new StepBuffer(fields, memory, 1);
            for (Chunk chunk : chunks) {
                step.add(new int[chunk.end()], chunk.first(), chunk.count(), pageTables[chunk.sequence()], 0);
            }
        }));
        return view;
    }

    private void store(Chunk chunk, long cache) {
        KvWriter writer = Rig.REFERENCE.kvWriter(layout);
        MemorySegment key = rig.memory.buffer("key", 4L * spec.kvHeads() * spec.headSize());
        MemorySegment value = rig.memory.buffer("value", key.byteSize());
        for (int position = firstVisible(chunk.first()); position < chunk.end(); position++) {
            key.copyFrom(MemorySegment.ofArray(keys[chunk.sequence()][position]));
            value.copyFrom(MemorySegment.ofArray(values[chunk.sequence()][position]));
            int slot = pageTables[chunk.sequence()][position / PAGE] * PAGE + position % PAGE;
            for (int head = 0; head < spec.kvHeads(); head++) {
                long offset = 4L * head * spec.headSize();
                writer.write(
                        key.address() + offset,
                        value.address() + offset,
                        cache + layout.key(head, slot),
                        cache + layout.value(head, slot));
            }
        }
    }
}
