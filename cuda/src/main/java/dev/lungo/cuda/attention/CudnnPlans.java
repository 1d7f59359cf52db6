package dev.lungo.cuda.attention;

import dev.lungo.cuda.cudnn.AttentionGraph;
import dev.lungo.cuda.cudnn.Cudnn;
import dev.lungo.cuda.cudnn.ExecutionPlan;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.OptionalLibrary;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.tuning.Operation;
import dev.lungo.cuda.tuning.Plan;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.cuda.work.Workspace;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.runtime.plans.Candidate;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Attention by cuDNN, for a step of one sequence. A kernel of ours lays out the library's operands in the workspace, and
 * another converts its output. The library is opened, and a plan built, only when a candidate is really wanted.
 */
public final class CudnnPlans implements AutoCloseable {
    private static final long MOST_WORKSPACE_BYTES = 256 << 20;
    /** For the library's own use. On an H100 its plans ask for less than one megabyte. */
    private static final long LIBRARY_BYTES = 16 << 20;

    private static final int RANKS = 2;
    /** The library's kernels take as many rows at once, so all shorter chunks can share a plan. */
    private static final int FEWEST_CHUNK_ROWS = 128;

    private static final int THREADS = 256;

    private final Workshop workshop;
    private final OptionalLibrary<Cudnn> cudnn;
    private boolean available;

    /** @param kept holds serialised plans from one start to the next */
    public CudnnPlans(Workshop workshop, DiskCache kept) {
        this.workshop = workshop;
        cudnn = new OptionalLibrary<>(
                () -> new Cudnn(workshop.libraries(), workshop.gpu(), kept),
                "Long prompts may be read more slowly without cuDNN.");
        // Its bits depend on the plan.
        available = !workshop.sameBits() && Cudnn.isInstalled(workshop.libraries());
    }

    /** The kernels before and after the library's. */
    public static List<KernelSource> sources(Heads heads) {
        return List.of(heads.source("cudnn_prepare", THREADS), heads.source("cudnn_finish", THREADS));
    }

    /** The most that any candidate for these heads needs. */
    long workspaceBytes(Heads heads) {
        StepLimits limits = workshop.limits();
        return Operation.buckets(1, limits.tokens())
                .boxed()
                .flatMap(tokens -> Operation.buckets(StepShape.SHALLOWEST, StepShape.depthBucket(limits.context()))
                        .mapToObj(depth -> new StepShape(tokens, 0, 1, depth)))
                .flatMap(bucket -> graph(heads, bucket).stream())
                .mapToLong(graph -> Layout.of(graph).bytes())
                .max()
                .orElse(0);
    }

    List<Candidate<Plan<Attention>>> candidates(Heads heads, StepShape bucket, Workspace workspace) {
        return graph(heads, bucket).stream()
                .flatMap(graph -> IntStream.rangeClosed(1, RANKS)
                        .mapToObj(rank -> new Candidate<Plan<Attention>>(
                                "cudnn-rank" + rank,
                                Layout.of(graph).bytes(),
                                false,
                                () -> plan(heads, graph, rank, workspace))))
                .toList();
    }

    @Override
    public void close() {
        cudnn.ifOpen(Cudnn::close);
    }

    /** Empty if the library is of no use for this bucket. */
    private Optional<AttentionGraph> graph(Heads heads, StepShape bucket) {
        int keys = bucket.depthBucket();
        boolean suits = heads.cacheType() == KvType.F16
                && !heads.mask().looksAhead()
                && heads.stripe().isWhole()
                && heads.headSize() % 8 == 0
                && heads.headSize() <= 256
                // The graph has no window, so it serves only as long as the window hides nothing.
                && heads.mask().window() >= keys
                && bucket.sequences() == 1
                && bucket.tokens() <= keys;
        if (!available || !suits) {
            return Optional.empty();
        }
        int queries = bucket.tokens() == 1 ? 1 : Math.max(FEWEST_CHUNK_ROWS, bucket.tokens());
        // Enough for a search's cache too, and rounded so that a kept plan outlives a small change in the cache's size.
        int pages = StepShape.bucket(Math.max(workshop.limits().pages(), StepLimits.pagesFor(keys)));
        return Optional.of(
                        new AttentionGraph(heads.queryHeads(), heads.kvHeads(), heads.headSize(), queries, keys, pages))
                .filter(graph -> Layout.of(graph).bytes() <= MOST_WORKSPACE_BYTES);
    }

    private Plan<Attention> plan(Heads heads, AttentionGraph graph, int rank, Workspace workspace) {
        available = cudnn.get().isPresent();
        ExecutionPlan plan = cudnn.get()
                .orElseThrow(() -> new CudaException("cuDNN cannot be used: 'lungo doctor' says why."))
                .plan(graph, rank);
        if (plan.workspaceBytes() > LIBRARY_BYTES) {
            throw new CudaException("cuDNN's engine of rank %d needs %,d bytes of workspace for %s, but has %,d."
                    .formatted(rank, plan.workspaceBytes(), graph, LIBRARY_BYTES));
        }
        Kernel prepare = workshop.kernels().get(sources(heads).getFirst());
        Kernel finish = workshop.kernels().get(sources(heads).getLast());
        Layout layout = Layout.of(graph);
        int rowBlocks = Math.ceilDiv(heads.width(), 4 * THREADS);
        return (stream, attention, shape) -> {
            AttentionGraph.Addresses at = layout.addresses(workspace, attention.cache());
            stream.launch(
                    prepare,
                    new Grid(graph.queries() + 2 * heads.kvHeads() + 1, rowBlocks),
                    attention.step().sequences(),
                    attention.step().pageTables(),
                    attention.queries().address(),
                    attention.queries().stride(),
                    heads.width(),
                    at.keys(),
                    at.values(),
                    heads.kvHeads(),
                    at.queries(),
                    at.pageTable(),
                    StepLimits.pagesFor(graph.keys()),
                    at.queryCount(),
                    at.keyCount());
            plan.enqueue(stream, at, attention.scale());
            stream.launch(
                    finish,
                    new Grid(shape.tokens(), rowBlocks),
                    at.output(),
                    heads.width(),
                    attention.output().address(),
                    attention.output().stride());
        };
    }

    /** The workspace holds the library's own part, the two lengths, the queries, the output and the page table. */
    private record Layout(long rowsBytes, long tableBytes) {
        private static final long QUERIES = LIBRARY_BYTES + 2 * Memory.ALIGNMENT;

        static Layout of(AttentionGraph graph) {
            return new Layout(
                    Memory.aligned(2L * graph.queries() * graph.queryHeads() * graph.headSize()),
                    4L * StepLimits.pagesFor(graph.keys()));
        }

        long bytes() {
            return QUERIES + 2 * rowsBytes + tableBytes;
        }

        AttentionGraph.Addresses addresses(Workspace workspace, KvCache cache) {
            long counts = workspace.address() + LIBRARY_BYTES;
            long queries = workspace.address() + QUERIES;
            return new AttentionGraph.Addresses(
                    queries,
                    cache.keys(),
                    cache.values(),
                    queries + rowsBytes,
                    queries + 2 * rowsBytes,
                    counts,
                    counts + Memory.ALIGNMENT,
                    workspace.address());
        }
    }
}
