package dev.lungo.cuda.ranks;

import dev.lungo.cuda.driver.Memory;
import dev.lungo.cuda.nccl.Nccl;
import dev.lungo.cuda.weights.Weights;
import dev.lungo.cuda.work.DeviceStep;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Work;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.SplitPlugin;
import dev.lungo.runtime.collectives.CheckLevel;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What ties a program to the other ranks' programs. For one thread at a time, which has entered the context. */
public final class GpuRank implements AutoCloseable {
    private final Rank rank;
    private final Workshop workshop;
    private final Nccl nccl;
    private final Packets packets;
    private final @Nullable Share share;
    private final Channel contexts;
    private final Channel tensors;
    private final Set<StepShape> seenBuckets = new HashSet<>();
    private long steps;

    public GpuRank(Rank rank, Workshop workshop, Memory memory, Weights weights, Plans plans) {
        this.rank = rank;
        this.workshop = workshop;
        nccl = new Nccl(workshop.libraries());
        packets = new Packets(workshop.kernels(), weights);
        share = rank.contextGroup().size() > 1 ? new Share(rank, workshop, memory, plans) : null;
        contexts = new Channel(rank.contextGroup());
        tensors = new Channel(rank.tensorGroup());
    }

    public Rank rank() {
        return rank;
    }

    public int mostShareRows() {
        return share == null
                ? workshop.limits().tokens()
                : SplitPlugin.mostRows(workshop.limits(), rank.contextGroup().size());
    }

    /** Where the ids and positions of this rank's tokens lie. */
    public DeviceStep share(DeviceStep whole) {
        return share == null ? whole : share.step();
    }

    /** @param copy fills the output with this rank's part */
    public Work sum(Node node, Work copy, Region output) {
        return tensors.add(node.name(), new Transfer.Sum(node.output().rows(), copy, output));
    }

    public Work transfer(String name, Op.Transfer op, Region input, Region output, DeviceStep step) {
        Channel channel = op.route().isInTensorGroup() ? tensors : contexts;
        int tokens = workshop.limits().tokens();
        PackedTransfer.Site site = new PackedTransfer.Site(
                packets,
                share == null ? 0 : share.join(),
                step.sampledRows(),
                shape(new StepShape(tokens, tokens, 1, 1), mostShareRows()));
        return channel.add(name, new PackedTransfer(op, input, output, channel.group(), site));
    }

    /** Once every transfer is known. */
    public void allocate(Memory memory) {
        packets.allocate(memory);
    }

    /** A collective of all ranks. */
    public void connect() {
        contexts.connect(nccl, workshop);
        tensors.connect(nccl, workshop);
    }

    public void forgetBuckets() {
        seenBuckets.clear();
    }

    /** Splits a step that has been uploaded, and has the ranks agree on its calls before any data moves. */
    public StepShape begin(StepShape whole, MemorySegment onHost, DeviceStep onDevice) {
        StepShape shape = shape(whole, share == null ? whole.tokens() : share.split(onHost, onDevice));
        // New buckets load kernels, which can wait for the GPU inside the driver. No collective may be waiting there
        // too.
        boolean isNew = seenBuckets.add(new StepShape(
                StepShape.bucket(shape.tokens()),
                shape.sampled() == 0 ? 0 : StepShape.bucket(shape.sampled()),
                StepShape.bucket(shape.sequences()),
                shape.depthBucket(),
                StepShape.bucket(shape.shareRows()),
                0));
        String name = "step " + steps++ + ", ";
        contexts.begin(shape, name, isNew);
        tensors.begin(shape, name, isNew);
        return shape;
    }

    /** Strict checks come before the launch. Otherwise the calls are recorded while the GPU is busy. */
    public void replay(Runnable launch) {
        boolean strict = rank.world().level() == CheckLevel.STRICT;
        if (!strict) {
            launch.run();
        }
        contexts.replay(workshop.stream());
        tensors.replay(workshop.stream());
        if (strict) {
            // The launch must not follow a refusal.
            contexts.throwIfFailed();
            tensors.throwIfFailed();
            launch.run();
        }
    }

    /**
     * After the stream has ended, which an abort also brings about.
     *
     * @throws dev.lungo.runtime.collectives.CollectiveException if the step's results cannot be trusted
     */
    public void finish() {
        contexts.await();
        tensors.await();
    }

    @Override
    public void close() {
        try (contexts;
                tensors) {
            if (share != null) {
                share.close();
            }
        }
    }

    /** Only the first rank of a context group computes logits. */
    private StepShape shape(StepShape whole, int shareRows) {
        int headRows = rank.contextGroup().rank() == 0 ? whole.sampled() : 0;
        return new StepShape(
                whole.tokens(), whole.sampled(), whole.sequences(), whole.depthBucket(), shareRows, headRows);
    }
}
