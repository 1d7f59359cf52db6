package dev.lungo.cuda.tuning;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.lungo.cuda.driver.CapturedGraph;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.plans.Trial;
import java.lang.foreign.MemorySegment;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * The bench of one search. It checks a candidate against our own kernel on a sample of rows. It times a captured graph
 * that runs the candidate on each of several sets of operands, so that neither launches nor the GPU's cache set the time.
 */
public final class GpuTrial<A> implements Trial<Plan<A>> {
    /** Several times the cache of any GPU. */
    public static final long BEYOND_CACHE_BYTES = 256 << 20;

    /** Of the outputs' root mean square. Rounding operands to BF16 gives a fifth of this, and a wrong index far more. */
    private static final double TOLERANCE = 0.01;

    private static final int SAMPLED_ROWS = 8;
    /** Not a multiple of any row, so that no two rows are equal. */
    private static final int NOISE_BYTES = (1 << 20) + 4 * 37;

    /**
     * What a search runs on. Every set of operands writes a row of {@code width} to {@code output} for each token.
     *
     * @param shapes all are checked, and the first and largest is timed
     */
    public record Setup<A>(List<A> operands, List<StepShape> shapes, Region output, RowFormat format, int width) {}

    /** Scratch memory that ends with the search. */
    public record Scratch(Memory memory, GpuStream stream) {
        public long blank(long bytes) {
            return memory.allocate(bytes, "a plan search");
        }

        /** @param word makes each four bytes */
        public long noise(long bytes, ToIntFunction<SplittableRandom> word) {
            SplittableRandom random = new SplittableRandom(bytes);
            MemorySegment pinned = memory.pinned(Math.min(Memory.aligned(bytes), NOISE_BYTES));
            for (long at = 0; at < pinned.byteSize(); at += 4) {
                pinned.set(JAVA_INT, at, word.applyAsInt(random));
            }
            long address = blank(bytes);
            for (long done = 0; done < bytes; done += pinned.byteSize()) {
                stream.upload(address + done, pinned, Math.min(pinned.byteSize(), bytes - done));
            }
            return address;
        }

        /** Rows of numbers between -1 and 1. */
        public Region noise(int rows, int width, RowFormat format) {
            int stride = Region.strideOf(width);
            ToIntFunction<SplittableRandom> single = random -> Float.floatToRawIntBits(random.nextFloat(-1, 1));
            ToIntFunction<SplittableRandom> word = format == RowFormat.BF16
                    ? random -> (single.applyAsInt(random) & 0xffff0000) | single.applyAsInt(random) >>> 16
                    : single;
            return new Region(noise((long) rows * stride * Region.elementBytes(format), word), stride);
        }
    }

    private final GpuStream stream;
    private final boolean sameBits;
    private final Memory memory;
    private final Setup<A> setup;
    private final MemorySegment row;
    private final float[] expected;
    private final Map<Plan<A>, CapturedGraph> graphs = new HashMap<>();

    public GpuTrial(Workshop workshop, Plan<A> reference, Function<Scratch, Setup<A>> prepare) {
        stream = workshop.stream();
        sameBits = workshop.sameBits();
        memory = new Memory(workshop.context());
        try {
            setup = prepare.apply(new Scratch(memory, stream));
            row = memory.pinned(rowBytes());
            expected = sample(reference);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public boolean check(Plan<A> plan) {
        float[] actual = sample(plan);
        if (sameBits) {
            return Arrays.equals(actual, expected);
        }
        double squares = 0;
        double errors = 0;
        for (int i = 0; i < actual.length; i++) {
            squares += (double) expected[i] * expected[i];
            errors += Math.pow((double) actual[i] - expected[i], 2);
        }
        return errors <= TOLERANCE * TOLERANCE * squares;
    }

    @Override
    public void run(Plan<A> plan) {
        stream.replay(graphs.computeIfAbsent(
                plan,
                _ -> stream.capture(() -> setup.operands()
                        .forEach(operands ->
                                plan.enqueue(stream, operands, setup.shapes().getFirst())))));
        stream.synchronize();
    }

    @Override
    public void close() {
        stream.drain();
        graphs.values().forEach(CapturedGraph::close);
        memory.close();
    }

    private float[] sample(Plan<A> plan) {
        FloatBuffer values = FloatBuffer.allocate(setup.shapes().size() * SAMPLED_ROWS * setup.width());
        for (StepShape shape : setup.shapes()) {
            // All ones is NaN, so a plan that leaves out an output fails.
            stream.fill(setup.output().address(), shape.tokens() * rowBytes(), -1);
            plan.enqueue(stream, setup.operands().getFirst(), shape);
            int rows = Math.min(SAMPLED_ROWS, shape.tokens());
            for (long i = 0; i < rows; i++) {
                long index = i * (shape.tokens() - 1) / Math.max(1, rows - 1);
                stream.download(row, setup.output().address() + index * rowBytes(), rowBytes());
                stream.synchronize();
                for (int column = 0; column < setup.width(); column++) {
                    values.put(
                            setup.format() == RowFormat.BF16
                                    ? Float.intBitsToFloat(row.getAtIndex(JAVA_SHORT, column) << 16)
                                    : row.getAtIndex(JAVA_FLOAT, column));
                }
            }
        }
        return values.array();
    }

    private long rowBytes() {
        return (long) setup.output().stride() * Region.elementBytes(setup.format());
    }
}
