package dev.lungo.graph.parallel;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Route;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;

/** Runs the CpSplit plugin on a step, and writes this rank's share as a step of its own. */
public final class StepSplit implements AutoCloseable {
    private final Rank rank;
    private final StepLayout whole;
    private final StepLayout share;
    private final SplitPlugin plugin;
    private final int[] join;
    private final Routing routing;

    public StepSplit(Rank rank, StepLayout whole, Plans plans) {
        this.rank = rank;
        this.whole = whole;
        share = SplitPlugin.shareLayout(whole.limits());
        join = new int[whole.limits().tokens()];
        routing = new Routing(rank.contextGroup().rank(), rank.contextGroup().size());
        plugin = new SplitPlugin(rank, whole, plans, new CpSplitCreator());
    }

    public StepLayout shareLayout() {
        return share;
    }

    public Routing routing() {
        return routing;
    }

    public void run(MemorySegment step, MemorySegment own) {
        plugin.setRequests(step);
        plugin.enqueue(
                step.asSlice(whole.token(0)),
                own.asSlice(share.token(0)),
                own.asSlice(StepLayout.TOKEN_COUNT),
                MemorySegment.ofArray(join),
                0);
        route(step, own, step.get(JAVA_INT, StepLayout.TOKEN_COUNT), own.get(JAVA_INT, StepLayout.TOKEN_COUNT));
    }

    private void route(MemorySegment step, MemorySegment own, int tokens, int rows) {
        routing.begin(rows);
        for (int token = 0; token < tokens; token++) {
            int position = step.get(JAVA_INT, whole.position(token));
            routing.addToken(token, join[token] / rows, join[token] % rows, position / StepLimits.PAGE);
            if (join[token] / rows == rank.contextGroup().rank()) {
                own.set(JAVA_INT, share.position(join[token] % rows), position);
            }
        }
        int sampled = step.get(JAVA_INT, StepLayout.SAMPLED_COUNT);
        for (int i = 0; i < sampled; i++) {
            int joined = join[step.get(JAVA_INT, whole.sampledRow(i))];
            routing.addSampled(i, joined / rows, joined % rows);
        }
        own.set(JAVA_INT, StepLayout.SAMPLED_COUNT, rank.contextGroup().rank() == 0 ? sampled : 0);
        for (int row = 0; row < rows; row++) {
            if (routing.isPadding(row)) {
                own.set(JAVA_INT, share.position(row), 0);
                own.set(JAVA_INT, share.token(row), rank.paddingToken());
            }
        }
        for (int peer = 0; peer < rank.contextGroup().size(); peer++) {
            rank.counts().add(peer, routing.received(Route.SHARES_TO_ALL, peer).size(), rows);
        }
    }

    @Override
    public void close() {
        plugin.close();
    }
}
