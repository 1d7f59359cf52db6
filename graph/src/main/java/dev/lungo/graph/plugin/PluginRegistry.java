package dev.lungo.graph.plugin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Creators by their identity. Thread-safe. Its methods throw {@link PluginException}. */
public final class PluginRegistry {
    private final Map<PluginId, PluginCreator> creators = new LinkedHashMap<>();

    /** An empty one. */
    public PluginRegistry() {}

    /** One with every creator that the loader offers as a service, Lungo's own among them. */
    public static PluginRegistry discover(ClassLoader loader) {
        PluginRegistry registry = new PluginRegistry();
        try {
            ServiceLoader.load(PluginCreator.class, loader).forEach(registry::register);
        } catch (ServiceConfigurationError e) {
            throw new PluginException("A plugin's creator cannot be loaded: " + e.getMessage(), e);
        }
        return registry;
    }

    public synchronized void register(PluginCreator creator) {
        PluginCreator known = creators.putIfAbsent(creator.id(), creator);
        if (known != null) {
            throw new PluginException("The plugin %s is registered already, by %s."
                    .formatted(creator.id(), known.getClass().getName()));
        }
    }

    /** Says whether it was there. Plugins that it has made keep working. */
    public synchronized boolean remove(PluginId id) {
        return creators.remove(id) != null;
    }

    public synchronized List<PluginCreator> creators() {
        return List.copyOf(creators.values());
    }

    /** Every value must be of a known field, with its type and count, and every required field must have one. */
    public Plugin create(PluginId id, FieldValues values, PluginCreator.Phase phase) {
        PluginCreator creator = creators().stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new PluginException(
                        "There is no plugin %s. Put its jar on the class path or module path. These are known: %s."
                                .formatted(
                                        id,
                                        creators().stream()
                                                .map(PluginCreator::id)
                                                .toList())));
        return Hooks.call(id, "created", () -> {
            check(creator.fields(), values);
            Plugin plugin = creator.create(values, phase);
            if (!plugin.id().equals(id)) {
                throw new IllegalArgumentException("Its creator made " + plugin.id() + ".");
            }
            return plugin;
        });
    }

    /** Reads what {@link PluginOp#serialise} wrote, in this or any earlier version. */
    public PluginOp load(byte[] serialised) {
        return PluginFile.read(serialised, this);
    }

    private static void check(List<Field> fields, FieldValues values) {
        List<String> names = fields.stream().map(Field::name).toList();
        values.values.keySet().stream()
                .filter(name -> !names.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new IllegalArgumentException(
                            "It has no field %s, only %s.".formatted(name, String.join(", ", names)));
                });
        for (Field field : fields) {
            FieldValues.Value value = values.values.get(field.name());
            if (value == null && field.required()) {
                throw new IllegalArgumentException("The field %s is missing.".formatted(field.name()));
            } else if (value != null
                    && (value.type() != field.type()
                            || (field.count() != Field.ANY_COUNT && value.count() != field.count()))) {
                throw new IllegalArgumentException("The field %s takes %s%s, not %d %s."
                        .formatted(
                                field.name(),
                                field.count() == Field.ANY_COUNT ? "" : field.count() + " ",
                                field.type(),
                                value.count(),
                                value.type()));
            }
        }
    }
}
