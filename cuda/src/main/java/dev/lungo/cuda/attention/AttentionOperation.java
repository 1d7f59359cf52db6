package dev.lungo.cuda.attention;

import dev.lungo.cuda.tuning.GpuTrial;
import dev.lungo.cuda.tuning.Operation;
import dev.lungo.cuda.tuning.Plan;
import dev.lungo.cuda.tuning.Problems;
import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.cuda.work.Workspace;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanKey;
import dev.lungo.runtime.plans.Problem;
import dev.lungo.runtime.plans.Trial;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The attention of every layer with the same {@link Heads}. A key is: query heads, KV heads, head size, window (0 for
 * none), bytes of an output, tokens, sequences, and depth.
 */
final class AttentionOperation implements Operation<Attention> {
    private static final int USUAL_DEPTH = 8192;
    private static final int MOST_TIMED_CACHES = 16;

    private final Workshop workshop;
    private final Heads heads;
    private final Workspace workspace;
    private final CudnnPlans cudnn;

    AttentionOperation(Workshop workshop, Heads heads, Workspace workspace, CudnnPlans cudnn) {
        this.workshop = workshop;
        this.heads = heads;
        this.workspace = workspace;
        this.cudnn = cudnn;
    }

    @Override
    public String family() {
        return "attention.cuda." + heads.cacheType()
                + (heads.stripe().isWhole() ? "" : ".ring" + heads.stripe().count());
    }

    @Override
    public Problem<Plan<Attention>> problem(StepShape shape) {
        StepShape bucket =
                stepOf(StepShape.bucket(shape.tokens()), StepShape.bucket(shape.sequences()), shape.depthBucket());
        PlanKey key = PlanKey.of(
                family(),
                heads.queryHeads(),
                heads.kvHeads(),
                heads.headSize(),
                heads.mask().equals(Mask.CAUSAL) ? 0 : heads.mask().window(),
                Region.elementBytes(heads.output()),
                bucket.tokens(),
                bucket.sequences(),
                bucket.depthBucket());
        return Problems.of(key, () -> candidates(bucket), () -> trial(bucket));
    }

    @Override
    public Stream<StepShape> possibleSteps() {
        StepLimits limits = workshop.limits();
        List<StepShape> steps = new ArrayList<>();
        Operation.buckets(1, limits.tokens())
                .forEach(tokens -> Operation.buckets(1, Math.min(tokens, limits.sequences()))
                        .forEach(sequences -> Operation.buckets(
                                        StepShape.SHALLOWEST, StepShape.depthBucket(limits.context()))
                                .forEach(depth -> steps.add(stepOf(tokens, sequences, depth)))));
        return steps.stream();
    }

    @Override
    public boolean isUsual(StepShape shape) {
        int fullStep = StepShape.bucket(
                Math.min(workshop.limits().tokens(), workshop.limits().context()));
        return shape.sequences() == 1
                && shape.depthBucket() <= USUAL_DEPTH
                && (shape.tokens() == 1 || (shape.tokens() == fullStep && fullStep <= shape.depthBucket()));
    }

    private List<Candidate<Plan<Attention>>> candidates(StepShape bucket) {
        List<Candidate<Plan<Attention>>> candidates = new ArrayList<>();
        for (AttentionKernel kernel : AttentionKernels.of(heads, bucket, workshop.gpu())) {
            candidates.add(new Candidate<>(
                    kernel.tag(),
                    kernel.workspaceBytes(heads, bucket.tokens()),
                    kernel.deterministic(heads),
                    () -> kernel.plan(workshop.kernels(), heads, workspace)));
        }
        // Last, so that they run only once a search has checked them.
        candidates.addAll(cudnn.candidates(heads, bucket, workspace));
        return candidates;
    }

    private Trial<Plan<Attention>> trial(StepShape bucket) {
        AttentionKernel reference = AttentionKernels.of(heads, bucket, workshop.gpu()).stream()
                .filter(kernel -> kernel.deterministic(heads))
                .findFirst()
                .orElseThrow();
        return new GpuTrial<>(
                workshop, reference.plan(workshop.kernels(), heads, workspace), scratch -> setUp(bucket, scratch));
    }

    /** Equal sequences, which end a little short of the bucket's depth and within a page. */
    private GpuTrial.Setup<Attention> setUp(StepShape bucket, GpuTrial.Scratch scratch) {
        int count = bucket.tokens() / bucket.sequences();
        int length = Math.max(count, bucket.depthBucket() - bucket.depthBucket() / 8 - 5);
        KvState state = new KvState(
                0, heads.kvHeads(), heads.headSize(), new Mask(heads.mask().window()));
        long pageBytes = 2 * KvCache.pageBytes(state, heads.cacheType());
        // Beyond this size, sequences share pages.
        int pages = Math.clamp(
                GpuTrial.BEYOND_CACHE_BYTES / pageBytes, 1, bucket.sequences() * StepLimits.pagesFor(length));

        StepLayout layout = new StepLayout(new StepLimits(bucket.tokens(), bucket.sequences(), length, pages));
        MemorySegment pinned = scratch.memory().pinned(layout.bytes());
        StepBuffer buffer = new StepBuffer(layout, pinned, 1);
        for (int sequence = 0; sequence < bucket.sequences(); sequence++) {
            long first = (long) sequence * StepLimits.pagesFor(length);
            int[] table = IntStream.range(0, StepLimits.pagesFor(length))
                    .map(i -> pages - 1 - (int) ((first + i) % pages))
                    .toArray();
            buffer.add(new int[length], length - count, count, table, 0);
        }
        DeviceStep step = new DeviceStep(layout, scratch.blank(layout.bytes()));
        scratch.stream().upload(step.address(), pinned, buffer.usedBytes());

        Region queries = scratch.noise(bucket.tokens(), heads.width(), RowFormat.F32);
        int stride = Region.strideOf(heads.width() + (heads.stripe().isWhole() ? 0 : heads.queryHeads()));
        Region output = new Region(
                scratch.blank((long) bucket.tokens() * stride * Region.elementBytes(heads.output())), stride);
        // Scores of a few units make some keys matter much more than others.
        float scale = (float) (4 / Math.sqrt(heads.headSize()));
        int caches = Math.clamp(
                Math.min(GpuTrial.BEYOND_CACHE_BYTES / (pages * pageBytes), 1024 / bucket.tokens()),
                1,
                MOST_TIMED_CACHES);
        List<Attention> operands = Stream.generate(() -> scratch.noise(pages * pageBytes, this::cacheWord))
                .limit(caches)
                .map(address -> new Attention(
                        step, queries, new KvCache(state, heads.cacheType(), pages, address), output, scale))
                .toList();
        return new GpuTrial.Setup<>(operands, List.of(bucket), output, heads.output(), heads.width());
    }

    private int cacheWord(SplittableRandom random) {
        if (heads.cacheType() == KvType.F32) {
            return Float.floatToRawIntBits(random.nextFloat(-1, 1));
        }
        // The same bytes serve a Q8_0 page as codes and as scales.
        float peak = heads.cacheType() == KvType.Q8_0 ? 1f / 64 : 1;
        return Float.floatToFloat16(random.nextFloat(-peak, peak)) << 16
                | (Float.floatToFloat16(random.nextFloat(-peak, peak)) & 0xffff);
    }

    private static StepShape stepOf(int tokens, int sequences, int depth) {
        return new StepShape(tokens, 0, sequences, depth);
    }
}
