package dev.lungo.cpu.tuning;

import static dev.lungo.graph.backend.StepLimits.PAGE;

import dev.lungo.cpu.kernel.Attention;
import dev.lungo.cpu.kernel.AttentionPlan;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.kernel.StepView;
import dev.lungo.cpu.memory.NativeMemory;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.reference.ReferenceKernels;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.plans.Trial;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Times attention on a scratch cache, so that no request's state is touched. */
final class AttentionTrial implements Trial<AttentionPlan> {
    /** In a model a layer's pages have left every cache before its turn comes, so here runs move on through this much. */
    private static final long COLD_BYTES = 192 << 20;

    /** Slots repeat this many random keys and values. It is prime, so that no page equals its neighbour. */
    private static final int DISTINCT_SLOTS = 61;

    private final AttentionProblem problem;
    private final NativeMemory memory = NativeMemory.sparse();
    private final SplittableRandom random = new SplittableRandom(1);
    private final SameBits sameBits = new SameBits();
    private final KvLayout layout;
    private final Attention attention;
    private final StepBuffer step;
    private final StepView view;
    private final int[] ids;
    private final int width;
    private final long strideBytes;
    private final long queries;
    private final long cache;
    private final long workspace;
    private final MemorySegment output;
    private final long expected;
    private int nextPage;

    AttentionTrial(AttentionProblem problem) {
        this.problem = problem;
        AttentionProblem.Step shape = problem.step();
        int depth = shape.decoding() ? shape.depth() : Math.max(shape.depth(), shape.tokens());
        KvLayout onePage = new KvLayout(problem.op().state(), problem.layout().type(), 1);
        int sequencePages = StepLimits.pagesFor(depth);
        int pages = (int) Math.clamp(COLD_BYTES / onePage.bytes(), sequencePages, 32L * sequencePages);
        layout = new KvLayout(problem.op().state(), onePage.type(), pages);
        int sequences = shape.decoding() ? Math.min(shape.tokens(), StepLimits.MAX_SEQUENCES) : 1;
        StepLayout stepLayout =
                new StepLayout(new StepLimits(shape.decoding() ? sequences : shape.tokens(), sequences, depth, pages));
        ids = new int[depth];
        width = problem.op().queryHeads() * layout.headSize();
        strideBytes = RowFormat.F32.strideBytes(width);
        attention =
                problem.kernels().attention(layout, problem.op(), problem.pool().size());
        try {
            MemorySegment buffer = memory.allocate(stepLayout.bytes());
            step = new StepBuffer(stepLayout, buffer, 1);
            view = new StepView(stepLayout);
            view.pointAt(buffer.address());
            queries = randomFloats(shape.tokens() * strideBytes);
            cache = memory.allocate(layout.bytes()).address();
            workspace = memory.allocate(attention.workspaceBytes()).address();
            output = memory.allocate(shape.tokens() * strideBytes);
            expected = memory.allocate(strideBytes).address();
            fillCache();
            // The definition is slow, so it is asked only about the step's first token.
            step.add(ids, depth - (shape.decoding() ? 1 : shape.tokens()), 1, nextPages(), 0);
            attend(new ReferenceKernels().attention(layout, problem.op(), 1), expected);
        } catch (RuntimeException | Error e) {
            memory.close();
            throw e;
        }
    }

    @Override
    public void run(AttentionPlan plan) {
        step.clear();
        int rows = step.limits().tokens() / step.limits().sequences();
        for (int sequence = 0; sequence < step.limits().sequences(); sequence++) {
            step.add(ids, ids.length - rows, rows, nextPages(), 0);
        }
        attention.use(plan);
        attend(attention, output.address());
    }

    @Override
    public boolean check(AttentionPlan plan) {
        output.fill((byte) -1);
        nextPage = 0;
        run(plan);
        // Values lie in -1..1, and an output is a weighted mean of them.
        return IntStream.range(0, width)
                        .allMatch(i -> Math.abs(Raw.getFloat(output.address(), i) - Raw.getFloat(expected, i)) < 1e-4)
                && sameBits.agrees(output.address(), step.tokens(), width);
    }

    @Override
    public void close() {
        memory.close();
    }

    private int[] nextPages() {
        int[] pages = new int[StepLimits.pagesFor(ids.length)];
        for (int i = 0; i < pages.length; i++) {
            pages[i] = nextPage;
            nextPage = (nextPage + 1) % layout.pages();
        }
        return pages;
    }

    private void fillCache() {
        long headBytes = 4L * layout.headSize();
        long heads = randomFloats((DISTINCT_SLOTS + 1) * headBytes);
        KvWriter writer = problem.kernels().kvWriter(layout);
        for (int head = 0; head < layout.heads(); head++) {
            for (int slot = 0; slot < layout.pages() * PAGE; slot++) {
                long key = heads + (slot + head) % DISTINCT_SLOTS * headBytes;
                writer.write(key, key + headBytes, cache + layout.key(head, slot), cache + layout.value(head, slot));
            }
        }
    }

    private long randomFloats(long bytes) {
        long address = memory.allocate(bytes).address();
        for (long offset = 0; offset < bytes; offset += 4) {
            Raw.putFloat(address + offset, random.nextFloat(-1, 1));
        }
        return address;
    }

    private void attend(Attention with, long into) {
        with.run(problem.pool()::parallelFor, view, queries, cache, into, workspace);
    }
}
