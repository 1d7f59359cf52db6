package dev.lungo.cpu.program;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.kernel.StepView;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rows;
import dev.lungo.graph.ir.Tensor;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.SplitPlugin;
import dev.lungo.graph.parallel.StepSplit;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.Completion;
import dev.lungo.runtime.executor.Resource;
import dev.lungo.runtime.executor.ResourceUse;
import dev.lungo.runtime.executor.RunContext;
import dev.lungo.runtime.executor.Thunk;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The thunks that tie a rank to the others. A transfer is two: one issues its collective and returns, and the other, put
 * off until the rows are needed, waits for it. What lies between them overlaps the transfer.
 */
final class RankLowering implements AutoCloseable {
    /** Queries, keys and values can be in flight at once, and the next transfer need not wait for their slots. */
    private static final int SLOTS = 4;

    private record RankThunk(
            String name,
            String kind,
            List<BufferUse> bufferUses,
            List<ResourceUse> resourceUses,
            Consumer<RunContext> work)
            implements Thunk {
        @Override
        public long costNanos() {
            return 1000;
        }

        @Override
        public Completion execute(RunContext context) {
            work.accept(context);
            return Completion.done();
        }
    }

    private record Open(Tensor output, int slot, Thunk finish) {}

    private final Rank rank;
    private final StepLayout whole;
    private final @Nullable StepSplit split;
    private final BufferUse stepUse;
    private final BufferUse shareUse;
    private final Resource plan = Resource.token("the step's calls");
    private final Resource communicator;
    private final List<Resource> slots = IntStream.range(0, SLOTS)
            .mapToObj(slot -> Resource.token("slot " + slot))
            .toList();
    private final List<Transfer> transfers = new ArrayList<>();
    private final List<Open> open = new ArrayList<>();
    private final long[] outgoingBytes = new long[SLOTS];
    private final long[] incomingBytes = new long[SLOTS];
    private long steps;

    /** @param shareAllocation the run's allocation for this rank's share of a step */
    RankLowering(Rank rank, StepLayout whole, int shareAllocation, Plans plans) {
        this.rank = rank;
        this.whole = whole;
        split = rank.contextGroup().size() > 1 ? new StepSplit(rank, whole, plans) : null;
        stepUse = BufferUse.read(Lowering.STEP, 0, whole.bytes());
        shareUse = split == null
                ? stepUse
                : BufferUse.read(shareAllocation, 0, split.shareLayout().bytes());
        communicator = Resource.communicator("ranks", rank::abort);
    }

    /** Of the step that counts these rows. */
    StepLayout layout(Rows rows) {
        return split == null || rows == Rows.TOKENS ? whole : split.shareLayout();
    }

    BufferUse stepUse(Rows rows) {
        return rows == Rows.TOKENS ? stepUse : shareUse;
    }

    int mostRows(Rows rows) {
        return split != null && rows == Rows.LOCAL
                ? SplitPlugin.mostRows(whole.limits(), rank.contextGroup().size())
                : whole.limits().tokens();
    }

    /** They split the step, and have the ranks agree on its calls before any data moves. */
    void begin(List<Thunk> thunks) {
        if (split != null) {
            BufferUse share = BufferUse.write(shareUse.allocation(), 0, shareUse.length());
            thunks.add(new RankThunk(
                    "cp_split",
                    "CpSplit",
                    List.of(stepUse, share),
                    List.of(),
                    context -> split.run(context.memory(stepUse), context.memory(share))));
        }
        thunks.add(new RankThunk(
                "check_step",
                "Check",
                List.of(stepUse, shareUse),
                List.of(ResourceUse.write(plan), ResourceUse.write(communicator)),
                this::checkStep));
    }

    void transfer(Node node, Op.Transfer op, BufferUse input, BufferUse output, List<Thunk> thunks) {
        int slot = transfers.size() % SLOTS;
        finish(other -> other.slot == slot, thunks);
        boolean tensors = op.route().isInTensorGroup();
        Transfer transfer = new Transfer(
                node,
                op,
                tensors ? rank.tensorGroup() : rank.contextGroup(),
                tensors ? null : requireNonNull(split).routing());
        transfers.add(transfer);
        outgoingBytes[slot] = Math.max(
                outgoingBytes[slot],
                transfer.outgoingBytes(mostRows(node.input().rows())));
        incomingBytes[slot] = Math.max(
                incomingBytes[slot],
                transfer.incomingBytes(mostRows(node.output().rows())));
        ResourceUse own = ResourceUse.write(slots.get(slot));
        thunks.add(new RankThunk(
                node.name(),
                "Collective",
                List.of(input),
                List.of(ResourceUse.read(plan), own, ResourceUse.write(communicator)),
                context -> transfer.start(context.address(input))));
        open.add(new Open(
                node.output(),
                slot,
                new RankThunk(
                        node.name() + "_wait",
                        "CollectiveWait",
                        List.of(output),
                        List.of(own),
                        context -> transfer.finish(context.address(output)))));
    }

    /** Adds the waits for these tensors. */
    void await(List<Tensor> tensors, List<Thunk> thunks) {
        finish(other -> tensors.contains(other.output), thunks);
    }

    void end(List<Thunk> thunks) {
        finish(_ -> true, thunks);
    }

    /** Gives the memory for this rank's share of a step. */
    MemorySegment allocate(SegmentAllocator memory) {
        List<MemorySegment> out =
                Arrays.stream(outgoingBytes).mapToObj(memory::allocate).toList();
        List<MemorySegment> in =
                Arrays.stream(incomingBytes).mapToObj(memory::allocate).toList();
        for (int i = 0; i < transfers.size(); i++) {
            transfers.get(i).useSlot(out.get(i % SLOTS), in.get(i % SLOTS));
        }
        return memory.allocate(shareUse.length());
    }

    private void finish(Predicate<Open> which, List<Thunk> thunks) {
        open.stream().filter(which).forEach(each -> thunks.add(each.finish));
        open.removeIf(which);
    }

    private void checkStep(RunContext context) {
        StepView share = new StepView(layout(Rows.LOCAL));
        share.pointAt(context.address(shareUse));
        String name = "step " + steps++ + ", ";
        for (CheckedGroup group : List.of(rank.contextGroup(), rank.tensorGroup())) {
            List<Call> calls = new ArrayList<>();
            for (Transfer transfer : transfers) {
                Call call = transfer.group() == group ? transfer.plan(share, name) : null;
                if (call != null) {
                    calls.add(call);
                }
            }
            if (group.size() > 1) {
                group.checkStep(calls);
            }
        }
    }

    @Override
    public void close() {
        if (split != null) {
            split.close();
        }
    }
}
