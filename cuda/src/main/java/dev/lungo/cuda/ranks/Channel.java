package dev.lungo.cuda.ranks;

import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.nccl.Nccl;
import dev.lungo.cuda.nccl.NcclLink;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Work;
import dev.lungo.cuda.work.Workshop;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.CheckedGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One group's collectives in a step: checked together, issued in turn, and awaited at its end. */
final class Channel implements AutoCloseable {
    private final CheckedGroup group;
    private final List<Site> sites = new ArrayList<>();
    private @Nullable NcclLink link;
    private dev.lungo.runtime.collectives.@Nullable Work latest;
    private boolean waitsForEach;

    Channel(CheckedGroup group) {
        this.group = group;
    }

    CheckedGroup group() {
        return group;
    }

    Work add(String name, Transfer transfer) {
        sites.add(new Site(name, transfer));
        return sites.getLast();
    }

    void connect(Nccl nccl, Workshop workshop) {
        if (!sites.isEmpty()) {
            link = new NcclLink(nccl, workshop.context(), workshop.stream(), group);
        }
    }

    /** @param waiting whether each call must have ended before the thunk after it runs */
    void begin(StepShape shape, String stepName, boolean waiting) {
        waitsForEach = waiting;
        latest = null;
        if (link != null) {
            sites.forEach(site -> site.plan(shape, stepName));
            group.checkStep(calls());
        }
    }

    /** Checks and records the calls that a graph holds. */
    void replay(GpuStream stream) {
        if (link != null) {
            link.replayOn(stream);
            calls().forEach(call -> latest = group.issue(call));
        }
    }

    /** Does not wait. */
    void throwIfFailed() {
        if (latest != null && latest.isDone()) {
            latest.await();
        }
    }

    /** A failure of any call fails the last too. */
    void await() {
        if (latest != null) {
            latest.await();
        }
    }

    @Override
    public void close() {
        if (link != null) {
            link.close();
        }
    }

    private List<Call> calls() {
        return sites.stream().flatMap(site -> Stream.ofNullable(site.call)).toList();
    }

    private final class Site implements Work {
        private final String name;
        private final Transfer transfer;
        private @Nullable StepShape planned;

        /** Kept while the shape stays the same, which lets the step's check reuse its digest. */
        private @Nullable Call call;

        Site(String name, Transfer transfer) {
            this.name = name;
            this.transfer = transfer;
        }

        void plan(StepShape shape, String stepName) {
            Call made = shape.equals(planned) ? call : transfer.call(shape);
            planned = shape;
            call = made == null ? null : made.labelled(stepName.concat(name));
        }

        @Override
        public boolean isNeeded(Rows rows, StepShape shape) {
            return call != null;
        }

        @Override
        public void enqueue(GpuStream stream, StepShape shape) {
            transfer.pack(stream, shape);
            requireNonNull(link).queueOn(stream);
            latest = group.issue(requireNonNull(call));
            if (waitsForEach) {
                await();
            }
            transfer.unpack(stream, shape);
        }

        @Override
        public void repeat(GpuStream stream, StepShape shape) {
            transfer.pack(stream, shape);
            requireNonNull(link).capture(stream, requireNonNull(call));
            transfer.unpack(stream, shape);
        }
    }
}
