package dev.lungo.graph.parallel;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.StepLimits;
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

/** The CpSplit plugin, built for one rank's steps. */
public final class SplitPlugin implements AutoCloseable {
    /** A request with up to this many tokens, as one with a draft has, is not worth padding on its own. */
    private static final int MOST_GENERATED = 16;

    private final StepLayout whole;
    private final PluginContext plugin;
    private final int[] types;
    private final int[] lengths;

    public SplitPlugin(Rank rank, StepLayout whole, Plans plans, CpSplitCreator creator) {
        this.whole = whole;
        StepLimits limits = whole.limits();
        types = new int[limits.sequences()];
        lengths = new int[limits.sequences()];
        FieldValues fields = FieldValues.none()
                .withInts(CpSplitCreator.SIZE, rank.contextGroup().size())
                .withInts(CpSplitCreator.RANK, rank.contextGroup().rank())
                .withInts(CpSplitCreator.LAYOUT, rank.sharding().ring() ? 1 : 0);
        // Not discovered, so that no other plugin's fault can keep a model from loading.
        PluginRegistry registry = new PluginRegistry();
        registry.register(creator);
        Plugin split = registry.create(CpSplitCreator.ID, fields, PluginCreator.Phase.BUILD);
        InputProfile perRequest = upTo(limits.sequences());
        plugin = new PluginBuilder(plans)
                .build(split, List.of(upTo(limits.tokens()), perRequest, perRequest, perRequest))
                .newContext();
    }

    /** Of a share as a step of its own, in which only tokens, positions and counts are filled. */
    public static StepLayout shareLayout(StepLimits limits) {
        return new StepLayout(new StepLimits(limits.tokens() + limits.sequences(), 1, 1, 1));
    }

    /** The most rows that a share can have. */
    public static int mostRows(StepLimits limits, int ranks) {
        return Math.min(
                limits.tokens() + limits.sequences(), Math.ceilDiv(limits.tokens(), ranks) + 2 * limits.sequences());
    }

    /** Takes the requests of a step in the host's memory. */
    public void setRequests(MemorySegment step) {
        int tokens = step.get(JAVA_INT, StepLayout.TOKEN_COUNT);
        int requests = step.get(JAVA_INT, StepLayout.SEQUENCE_COUNT);
        for (int i = requests - 1; i >= 0; i--) {
            lengths[i] = step.get(JAVA_INT, whole.sequence(i) + StepLayout.ROW_COUNT);
            boolean isContext = lengths[i] > MOST_GENERATED || (i + 1 < requests && types[i + 1] == CpSplit.CONTEXT);
            types[i] = isContext ? CpSplit.CONTEXT : CpSplit.GENERATION;
        }
        plugin.setInputs(List.of(Extent.of(tokens), Extent.of(requests), Extent.of(requests), Extent.of(requests)));
    }

    /** Divides a number for each token among the shares. */
    public void enqueue(
            MemorySegment numbers, MemorySegment own, MemorySegment rowCount, MemorySegment join, long stream) {
        MemorySegment counts = MemorySegment.ofArray(lengths);
        plugin.enqueue(
                List.of(numbers, MemorySegment.ofArray(types), counts, counts),
                List.of(own, rowCount, join),
                MemorySegment.NULL,
                stream);
    }

    @Override
    public void close() {
        plugin.close();
    }

    private static InputProfile upTo(int length) {
        return InputProfile.of(DataType.INT32, Extent.of(0), Extent.of(length), Extent.of(length));
    }
}
