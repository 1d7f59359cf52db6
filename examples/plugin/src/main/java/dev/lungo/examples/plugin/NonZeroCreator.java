package dev.lungo.examples.plugin;

import dev.lungo.graph.plugin.Field;
import dev.lungo.graph.plugin.FieldValues;
import dev.lungo.graph.plugin.Plugin;
import dev.lungo.graph.plugin.PluginCreator;
import dev.lungo.graph.plugin.PluginId;
import java.util.List;

/** Makes {@link NonZero}, whose one field is its threshold. */
public final class NonZeroCreator implements PluginCreator {
    static final PluginId ID = new PluginId("NonZero", "1", "example");
    static final String THRESHOLD = "threshold";

    @Override
    public PluginId id() {
        return ID;
    }

    @Override
    public List<Field> fields() {
        return List.of(new Field(THRESHOLD, Field.Type.FLOAT32, 1, false));
    }

    @Override
    public Plugin create(FieldValues values, Phase phase) {
        float threshold = values.has(THRESHOLD) ? values.floats(THRESHOLD)[0] : 0;
        if (!(threshold >= 0)) {
            throw new IllegalArgumentException("The field threshold must be 0 or more.");
        }
        return new NonZero(threshold);
    }
}
