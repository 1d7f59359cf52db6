package dev.lungo.graph.parallel;

import dev.lungo.graph.plugin.Field;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.Plugin;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.graph.plugin.PluginId;
import java.util.List;

/** Makes {@code CpSplit}, which spreads a packed batch's tokens over the ranks of a context group. */
public final class CpSplitCreator implements PluginCreator {
    public static final PluginId ID = new PluginId("CpSplit", "1", "");

    static final String SIZE = "cp_size";
    static final String RANK = "cp_rank";

    /** 0 for contiguous shares, which is the default, or 1 for zigzag. */
    static final String LAYOUT = "layout";

    private final Segment.Splitter splitter;

    public CpSplitCreator() {
        this(CpSplit::splitOnHost);
    }

    /** For ids and outputs in a device's memory. */
    public CpSplitCreator(Segment.Splitter splitter) {
        this.splitter = splitter;
    }

    @Override
    public PluginId id() {
        return ID;
    }

    @Override
    public List<Field> fields() {
        return List.of(
                new Field(SIZE, Field.Type.INT32, 1, true),
                new Field(RANK, Field.Type.INT32, 1, true),
                new Field(LAYOUT, Field.Type.INT32, 1, false));
    }

    @Override
    public Plugin create(FieldValues values, Phase phase) {
        int size = within(values, SIZE, 1, Integer.MAX_VALUE / 2);
        return new CpSplit(
                size,
                within(values, RANK, 0, size - 1),
                values.has(LAYOUT) && within(values, LAYOUT, 0, 1) == 1,
                splitter);
    }

    private static int within(FieldValues values, String field, int least, int most) {
        int value = values.ints(field)[0];
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "The field %s must be %d to %d, not %d.".formatted(field, least, most, value));
        }
        return value;
    }
}
