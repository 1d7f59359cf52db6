package dev.lungo.cuda.ranks;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.parallel.CpSplitCreator;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.Segment;
import dev.lungo.graph.parallel.SplitPlugin;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** This rank's share of a step, which the CpSplit plugin writes on the GPU. */
final class Share implements AutoCloseable {
    private final Rank rank;
    private final GpuStream stream;
    private final DeviceStep own;
    private final MemorySegment join;
    private final SplitPlugin plugin;
    private final List<Segment> segments = new ArrayList<>();

    Share(Rank rank, Workshop workshop, Memory memory, Plans plans) {
        this.rank = rank;
        stream = workshop.stream();
        StepLayout layout = SplitPlugin.shareLayout(workshop.limits());
        own = new DeviceStep(layout, memory.allocate(layout.bytes(), "a step"));
        int tokens = workshop.limits().tokens();
        join = ints(memory.allocate(4L * tokens, "a step"), tokens);
        SplitKernel kernel = new SplitKernel(workshop.kernels(), stream);
        plugin = new SplitPlugin(
                rank, new StepLayout(workshop.limits()), plans, new CpSplitCreator((call, segment, index) -> {
                    segments.add(segment);
                    kernel.split(call, segment, index);
                }));
    }

    /** Only its ids and positions are filled. */
    DeviceStep step() {
        return own;
    }

    /** The address of each token's row among all shares. */
    long join() {
        return join.address();
    }

    /** Follows the step's upload in the stream, and gives the rows of a share. */
    int split(MemorySegment onHost, DeviceStep whole) {
        plugin.setRequests(onHost);
        enqueue(whole.tokens(), own.tokens());
        enqueue(whole.positions(), own.positions());
        for (Segment segment : segments) {
            for (int peer = 0; peer < segment.ranks(); peer++) {
                rank.counts().add(peer, segment.tokensOf(peer), segment.slots());
            }
        }
        return segments.getFirst().shareRows();
    }

    @Override
    public void close() {
        plugin.close();
    }

    private void enqueue(long from, long into) {
        segments.clear();
        plugin.enqueue(
                ints(from, join.byteSize() / 4),
                ints(into, own.layout().limits().tokens()),
                ints(own.address() + StepLayout.TOKEN_COUNT, 1),
                join,
                stream.lend());
    }

    private static MemorySegment ints(long address, long count) {
        return MemorySegment.ofAddress(address).reinterpret(4 * count);
    }
}
