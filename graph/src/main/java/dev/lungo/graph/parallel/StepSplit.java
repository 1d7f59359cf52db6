package dev.lungo.graph.parallel;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Route;
import dev.lungo.graph.plugin.Extent;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.InputProfile;
import dev.lungo.graph.plugin.Plugin;
import dev.lungo.graph.plugin.PluginBuilder;
import dev.lungo.graph.plugin.PluginContext;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.graph.plugin.PluginRegistry;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Runs the CpSplit plugin on a step, and writes this rank's share as a step of its own. */
public final class StepSplit implements AutoCloseable {
    /** A request with up to this many tokens, as one with a draft has, is not worth padding on its own. */
    private static final int MOST_GENERATED = 16;

    private final Rank rank;
    private final StepLayout whole;
    private final StepLayout share;
    private final PluginContext plugin;
    private final int[] types;
    private final int[] lengths;
    private final int[] join;
    private final Routing routing;

    public StepSplit(Rank rank, StepLayout whole, Plans plans) {
        this.rank = rank;
        this.whole = whole;
        StepLimits limits = whole.limits();
        int ranks = rank.contextGroup().size();
        share = new StepLayout(new StepLimits(limits.tokens() + limits.sequences(), 1, 1, 1));
        types = new int[limits.sequences()];
        lengths = new int[limits.sequences()];
        join = new int[limits.tokens()];
        routing = new Routing(rank.contextGroup().rank(), ranks);
        FieldValues fields = FieldValues.none()
                .withInts(CpSplitCreator.SIZE, ranks)
                .withInts(CpSplitCreator.RANK, rank.contextGroup().rank())
                .withInts(CpSplitCreator.LAYOUT, rank.sharding().ring() ? 1 : 0);
        // Not discovered, so that no other plugin's fault can keep a model from loading.
        PluginRegistry registry = new PluginRegistry();
        registry.register(new CpSplitCreator());
        Plugin split = registry.create(CpSplitCreator.ID, fields, PluginCreator.Phase.BUILD);
        InputProfile perRequest = upTo(limits.sequences());
        plugin = new PluginBuilder(plans)
                .build(split, List.of(upTo(limits.tokens()), perRequest, perRequest, perRequest))
                .newContext();
    }

    private static InputProfile upTo(int length) {
        return InputProfile.of(DataType.INT32, Extent.of(0), Extent.of(length), Extent.of(length));
    }

    /** Only its tokens, positions and counts are filled. */
    public StepLayout shareLayout() {
        return share;
    }

    /** The most rows that a share can have. */
    public int mostRows() {
        StepLimits limits = whole.limits();
        return Math.min(
                share.limits().tokens(),
                Math.ceilDiv(limits.tokens(), rank.contextGroup().size()) + 2 * limits.sequences());
    }

    public Routing routing() {
        return routing;
    }

    public void run(MemorySegment step, MemorySegment own) {
        int tokens = step.get(JAVA_INT, StepLayout.TOKEN_COUNT);
        int requests = step.get(JAVA_INT, StepLayout.SEQUENCE_COUNT);
        for (int i = requests - 1; i >= 0; i--) {
            lengths[i] = step.get(JAVA_INT, whole.sequence(i) + StepLayout.ROW_COUNT);
            boolean isContext = lengths[i] > MOST_GENERATED || (i + 1 < requests && types[i + 1] == CpSplit.CONTEXT);
            types[i] = isContext ? CpSplit.CONTEXT : CpSplit.GENERATION;
        }
        plugin.setInputs(List.of(Extent.of(tokens), Extent.of(requests), Extent.of(requests), Extent.of(requests)));
        MemorySegment counts = MemorySegment.ofArray(lengths);
        plugin.enqueue(
                List.of(step.asSlice(whole.token(0)), MemorySegment.ofArray(types), counts, counts),
                List.of(own.asSlice(share.token(0)), own.asSlice(StepLayout.TOKEN_COUNT), MemorySegment.ofArray(join)),
                MemorySegment.NULL,
                0);
        route(step, own, tokens, own.get(JAVA_INT, StepLayout.TOKEN_COUNT));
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
