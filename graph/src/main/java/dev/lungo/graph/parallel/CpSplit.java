package dev.lungo.graph.parallel;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.lungo.graph.plugin.Descriptor;
import dev.lungo.graph.plugin.Dim;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.Format;
import dev.lungo.graph.plugin.Invocation;
import dev.lungo.graph.plugin.Plugin;
import dev.lungo.graph.plugin.PluginBuild;
import dev.lungo.graph.plugin.PluginId;
import dev.lungo.graph.plugin.PluginRuntime;
import dev.lungo.runtime.collectives.DataType;
import java.util.List;

/**
 * Inputs: token ids, each request's type, each context request's length, and optionally each generation request's count
 * of tokens. Outputs: this rank's ids padded with 0, their number, and each token's row among all ranks' shares.
 *
 * <p>Each context request is a segment that is divided on its own, and all generation requests together are the last.
 * Types, lengths and counts are always in the host's memory.
 */
record CpSplit(int size, int rank, boolean zigzag, Segment.Splitter splitter)
        implements Plugin, PluginBuild, PluginRuntime {
    static final int CONTEXT = 0;
    static final int GENERATION = 1;

    private static final int IDS = 0;
    private static final int TYPES = 1;
    private static final int LENGTHS = 2;
    private static final int COUNTS = 3;

    @Override
    public PluginId id() {
        return CpSplitCreator.ID;
    }

    @Override
    public CpSplit copy() {
        return new CpSplit(size, rank, zigzag, splitter);
    }

    @Override
    public List<DataType> outputTypes(List<DataType> inputTypes) {
        if (inputTypes.size() != COUNTS && inputTypes.size() != COUNTS + 1) {
            throw new IllegalArgumentException(
                    "It takes ids, request types, context lengths and perhaps token counts, not %d inputs."
                            .formatted(inputTypes.size()));
        }
        return List.of(inputTypes.get(IDS), DataType.INT32, DataType.INT32);
    }

    @Override
    public List<List<Dim>> outputShapes(List<List<Dim>> inputShapes) {
        if (inputShapes.stream().anyMatch(shape -> shape.size() != 1)) {
            throw new IllegalArgumentException("The ids, and its other inputs, must have one dimension.");
        }
        Dim tokens = inputShapes.get(IDS).getFirst();
        Dim bound = zigzag ? tokens.plus(inputShapes.get(TYPES).getFirst()) : tokens;
        return List.of(List.of(Dim.heldBy(1, tokens.ceilDiv(Dim.constant(size)), bound)), List.of(), List.of(tokens));
    }

    @Override
    public boolean supportsFormat(List<Format> upToPosition) {
        int position = upToPosition.size() - 1;
        Format format = upToPosition.getLast();
        return format.type() == DataType.INT32
                && (position == TYPES || position == LENGTHS || format.layout() == Format.Layout.LINEAR);
    }

    @Override
    public int formatLimit() {
        return 1;
    }

    @Override
    public FieldValues fieldsToSerialise() {
        FieldValues values =
                FieldValues.none().withInts(CpSplitCreator.SIZE, size).withInts(CpSplitCreator.RANK, rank);
        return zigzag ? values.withInts(CpSplitCreator.LAYOUT, 1) : values;
    }

    @Override
    public CpSplit attach() {
        return copy();
    }

    @Override
    public void shapesChanged(List<Descriptor> inputs, List<Descriptor> outputs) {
        if (inputs.stream().skip(TYPES).map(Descriptor::shape).distinct().count() > 1) {
            throw new IllegalArgumentException("Each request needs one type and one length.");
        }
    }

    @Override
    public void enqueue(Invocation call) {
        int tokens = Math.toIntExact(call.inputs().get(IDS).length(0));
        int contexts = checkedContexts(call, tokens);
        int local = 0;
        for (int segment = 0, start = 0; segment <= contexts; segment++) {
            int length = segment < contexts ? get(call, LENGTHS, segment) : tokens - start;
            local += Segment.slots(length, size, zigzag);
            start += length;
        }
        // The last row of the last share must fit an int.
        var _ = Math.multiplyExact(local, size);
        for (int segment = 0, start = 0, offset = 0; segment <= contexts; segment++) {
            int length = segment < contexts ? get(call, LENGTHS, segment) : tokens - start;
            splitter.split(call, new Segment(start, length, offset, local, size, zigzag), rank);
            start += length;
            offset += Segment.slots(length, size, zigzag);
        }
    }

    static void splitOnHost(Invocation call, Segment segment, int rank) {
        call.output(1).set(JAVA_INT_UNALIGNED, 0, segment.shareRows());
        for (int slot = 0; slot < segment.slots(); slot++) {
            call.output(0).setAtIndex(JAVA_INT_UNALIGNED, (long) segment.offset() + slot, 0);
        }
        int ranks = segment.ranks();
        int chunkTokens = segment.chunkTokens();
        for (int i = 0; i < segment.length(); i++) {
            int chunk = i / chunkTokens;
            int owner = chunk < ranks ? chunk : 2 * ranks - 1 - chunk;
            int slot = segment.offset() + i % chunkTokens + (chunk < ranks ? 0 : chunkTokens);
            call.output(2)
                    .setAtIndex(JAVA_INT_UNALIGNED, (long) segment.start() + i, owner * segment.shareRows() + slot);
            if (owner == rank) {
                call.output(0).setAtIndex(JAVA_INT_UNALIGNED, slot, get(call, IDS, segment.start() + i));
            }
        }
    }

    /** How many requests are contexts, once all requests are known to make sense. */
    private static int checkedContexts(Invocation call, int tokens) {
        int contexts = 0;
        long total = 0;
        for (int request = 0; request < call.inputs().get(TYPES).length(0); request++) {
            int type = get(call, TYPES, request);
            if (type != GENERATION && (type != CONTEXT || contexts < request)) {
                throw new IllegalArgumentException(
                        "Request %d has type %d, but contexts (0) must come first, and then generations (1)."
                                .formatted(request, type));
            }
            int length = type == CONTEXT
                    ? get(call, LENGTHS, request)
                    : call.inputs().size() > COUNTS ? get(call, COUNTS, request) : 1;
            if (length < 0) {
                throw new IllegalArgumentException("Request %d has a negative length, %d.".formatted(request, length));
            }
            contexts += type == CONTEXT ? 1 : 0;
            total += length;
        }
        if (total != tokens) {
            throw new IllegalArgumentException(
                    "The requests have %d tokens in all, but there are %d ids.".formatted(total, tokens));
        }
        return contexts;
    }

    private static int get(Invocation call, int input, int index) {
        return call.input(input).getAtIndex(JAVA_INT_UNALIGNED, index);
    }
}
