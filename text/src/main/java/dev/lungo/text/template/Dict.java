package dev.lungo.text.template;

import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Python dictionary: ordered, with {@code 1}, {@code 1.0} and {@code True} as one key. Unchanged once built. */
final class Dict {
    record Entry(Object key, Object value) {}

    /** Keyed by strings, for which a hash map stays fast even when many hash codes collide. */
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** Starts the identity of every key but a plain string. */
    private static final String MARK = "\0";

    /** The arguments of Python's {@code dict(...)}. */
    static Dict of(String function, Arguments arguments) {
        if (arguments.positional().size() > 1) {
            throw TemplateException.failure(function + " takes at most one positional argument");
        }
        Dict dict = new Dict();
        for (Object source : arguments.positional()) {
            if (Undefined.require(source) instanceof Dict other) {
                dict.putAll(other);
            } else {
                for (Object pair : Values.iterate(source)) {
                    List<Object> both = Values.unpack(pair, 2);
                    dict.put(both.get(0), both.get(1));
                }
            }
        }
        dict.putAll(arguments.named());
        Sandbox.allocateSlots(1 + 2L * dict.size());
        return dict;
    }

    private void putAll(Dict other) {
        for (Entry entry : other.entries()) {
            put(entry.key(), entry.value());
        }
    }

    void put(Object key, Object value) {
        String identity = identity(key);
        Entry earlier = entries.get(identity);
        entries.put(identity, new Entry(earlier == null ? key : earlier.key(), value));
    }

    @Nullable
    Object get(Object key) {
        Entry entry = entries.get(identity(key));
        return entry == null ? null : entry.value();
    }

    /** Looks up an identifier. */
    @Nullable
    Object named(String name) {
        Entry entry = entries.get(name);
        return entry == null ? null : entry.value();
    }

    int size() {
        return entries.size();
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    Seq view(Seq.Kind kind) {
        Sandbox.allocate(8L * size());
        List<Object> items = new ArrayList<>(size());
        for (Entry entry : entries()) {
            items.add(
                    switch (kind) {
                        case DICT_KEYS -> entry.key();
                        case DICT_VALUES -> entry.value();
                        default -> Seq.tuple(entry.key(), entry.value());
                    });
        }
        return new Seq(kind, items);
    }

    static boolean isHashable(Object key) {
        return !(key instanceof Dict) && !(key instanceof Seq seq && seq.kind() != Seq.Kind.TUPLE);
    }

    /** A string that is equal for two keys exactly if Python finds the keys equal. */
    static String identity(Object key) {
        if (key instanceof Text text && !text.string().startsWith(MARK)) {
            Sandbox.scan(text.length());
            return text.string();
        }
        TextBuilder out = new TextBuilder().append(MARK);
        describe(key, out);
        return out.build().string();
    }

    private static void describe(Object key, TextBuilder out) {
        Sandbox.enter();
        Int integer = key instanceof Real real && real.value() % 1 == 0 ? real.toInt(RoundingMode.DOWN) : Int.from(key);
        if (!isHashable(key)) {
            throw Values.refuse(key, "cannot be a dictionary key");
        } else if (key instanceof Seq tuple) {
            out.append("(");
            for (Object item : tuple.items()) {
                describe(item, out);
                out.append(",");
            }
            out.append(")");
        } else if (key instanceof Text text) {
            out.append("s" + text.length() + ":").append(text);
        } else {
            out.append(Printer.repr(integer == null ? key : integer));
        }
        Sandbox.leave();
    }
}
