package dev.lungo.text.template;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Attributes, items and slices. Only the methods named here exist: nothing is found by reflection. */
final class Members {
    private static final Set<String> DICT_METHODS = Set.of("get", "items", "keys", "values", "copy", "fromkeys");
    private static final Set<String> DICT_MUTATORS = Set.of("clear", "pop", "popitem", "setdefault", "update");
    private static final Set<String> LIST_MUTATORS =
            Set.of("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort");

    private Members() {}

    /** {@code owner.name}: an attribute, or else an item. */
    static Object dot(Object owner, String name) {
        Object found = attribute(owner, name);
        if (found == null && owner instanceof Dict dict) {
            found = dict.named(name);
        }
        return found == null ? Undefined.member(owner, name) : found;
    }

    /** {@code owner[key]}: an item, or else an attribute. */
    static Object subscript(Object owner, Object key) {
        Object found = item(Undefined.require(owner), key);
        if (found != null) {
            return found;
        } else if (key instanceof Text name) {
            Sandbox.scan(name.length());
            found = attribute(owner, name.string());
            return found == null ? Undefined.member(owner, name.string()) : found;
        }
        return Undefined.member(owner, key instanceof Int ? Printer.str(key).string() : Values.typeName(key));
    }

    private static @Nullable Object item(Object owner, Object key) {
        if (owner instanceof Dict dict) {
            return Dict.isHashable(key) ? dict.get(key) : null;
        } else if (Int.from(key) == null || !isIndexed(owner)) {
            return null;
        }
        int length = Values.length(owner);
        int index = Int.index(key);
        if (index < -length || index >= length) {
            return null;
        }
        index = index < 0 ? index + length : index;
        return owner instanceof Text text
                ? text.character(index)
                : ((Seq) owner).items().get(index);
    }

    private static boolean isIndexed(Object value) {
        return value instanceof Text || (value instanceof Seq seq && seq.kind().isIndexed());
    }

    static @Nullable Object attribute(Object owner, String name) {
        if (owner instanceof Dict dict) {
            if (DICT_METHODS.contains(name)) {
                return (Callable) arguments -> dictMethod(dict, name, arguments);
            }
            return DICT_MUTATORS.contains(name) ? Undefined.unsafe(owner, name) : null;
        } else if (owner instanceof Namespace namespace) {
            return namespace.attributes().named(name);
        } else if (owner instanceof Text text) {
            return StringMethods.exists(name)
                    ? (Callable) arguments -> StringMethods.call(text, name, arguments)
                    : null;
        } else if (owner instanceof Seq seq && seq.kind().isIndexed()) {
            boolean isList = seq.kind() == Seq.Kind.LIST;
            if (name.equals("index") || name.equals("count") || (isList && name.equals("copy"))) {
                return (Callable) arguments -> listMethod(seq, name, arguments);
            }
            return isList && LIST_MUTATORS.contains(name) ? Undefined.unsafe(owner, name) : null;
        } else if (Undefined.require(owner) instanceof Callable callable) {
            return callable.attribute(name);
        }
        return null;
    }

    static Object dictMethod(Dict dict, String name, Arguments arguments) {
        if (name.equals("get")) {
            Arguments bound = arguments.bind(name, 1, "key", "default");
            Object value = dict.get(bound.get(0));
            return value == null ? bound.get(1) : value;
        } else if (name.equals("fromkeys")) {
            Arguments bound = arguments.bind(name, 1, "keys", "value");
            Dict made = new Dict();
            for (Object key : Values.iterate(bound.get(0))) {
                Sandbox.allocateSlots(2);
                made.put(key, bound.get(1));
            }
            return made;
        }
        arguments.none(name);
        return switch (name) {
            case "items" -> dict.view(Seq.Kind.DICT_ITEMS);
            case "keys" -> dict.view(Seq.Kind.DICT_KEYS);
            case "values" -> dict.view(Seq.Kind.DICT_VALUES);
            default -> dict;
        };
    }

    private static Object listMethod(Seq seq, String name, Arguments arguments) {
        if (name.equals("copy")) {
            arguments.none(name);
            return seq;
        }
        boolean counting = name.equals("count");
        Arguments bound =
                counting ? arguments.bind(name, 1, "value") : arguments.bind(name, 1, "value", "start", "stop");
        int size = seq.items().size();
        int end = clamp(bound.integer(2, size), size, 0);
        int count = 0;
        for (int i = clamp(bound.integer(1, 0), size, 0); i < end; i++) {
            Sandbox.spend(1);
            if (Comparisons.equal(seq.items().get(i), bound.get(0))) {
                if (!counting) {
                    return Int.of(i);
                }
                count++;
            }
        }
        if (!counting) {
            throw TemplateException.failure("the value given to index is not in the list");
        }
        return Int.of(count);
    }

    /** Resolves a slice's bound. {@code shift} is -1 for a slice that runs backwards, and 0 otherwise. */
    static int clamp(int index, int length, int shift) {
        return Math.clamp(index < 0 ? (long) index + length : index, shift, length + shift);
    }

    static Object slice(Object owner, Object start, Object stop, Object step) {
        if (!isIndexed(owner)) {
            throw Values.refuse(owner, "cannot be sliced");
        }
        int stride = step instanceof None ? 1 : Int.index(step);
        if (stride == 0) {
            throw TemplateException.failure("the step of a slice must not be zero");
        }
        int length = Values.length(owner);
        int shift = stride < 0 ? -1 : 0;
        int from = start instanceof None ? (stride < 0 ? length - 1 : 0) : clamp(Int.index(start), length, shift);
        int to = stop instanceof None ? (stride < 0 ? -1 : length) : clamp(Int.index(stop), length, shift);
        int count = (int) Math.max(0, Math.ceilDiv((long) to - from, stride));
        if (owner instanceof Text text) {
            if (stride == 1) {
                return text.substring(text.offsetOf(from), text.offsetOf(from + count));
            }
            TextBuilder out = new TextBuilder();
            for (int i = 0; i < count; i++) {
                out.append(text, text.offsetOf(from + i * stride), text.offsetOf(from + i * stride + 1));
            }
            return out.build().withMarkup(text.isMarkup());
        }
        Seq seq = (Seq) owner;
        if (seq.items() instanceof Seq.Range range) {
            return range.slice(from, to, stride);
        } else if (stride == 1) {
            Sandbox.allocate(32); // a view keeps the view that it was cut from
            return new Seq(seq.kind(), seq.items().subList(from, from + count));
        }
        List<Object> items = Arithmetic.newList(count);
        for (int i = 0; i < count; i++) {
            items.add(seq.items().get(from + i * stride));
        }
        return new Seq(seq.kind(), items);
    }
}
