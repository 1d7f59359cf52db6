package dev.lungo.text.template;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Jinja's filters on sequences. */
final class SequenceFilters {
    interface Key<T> {
        Object of(T item);
    }

    private record Keyed<T>(Object key, T item) {}

    private SequenceFilters() {}

    static Object apply(String name, Object value, Arguments arguments) {
        return switch (name) {
            case "map" -> map(value, arguments);
            case "select", "reject", "selectattr", "rejectattr" -> select(name, value, arguments);
            case "join" -> {
                Arguments bound = arguments.bind(name, 0, "d", "attribute");
                Key<Object> key = getter(bound.get(1), None.NONE);
                yield Strings.join(
                        Printer.str(bound.get(0, Text.EMPTY)),
                        Values.iterate(value),
                        item -> Printer.str(key.of(item)));
            }
            case "sort" -> sorted(value, arguments.bind(name, 0, "reverse", "case_sensitive", "attribute"));
            case "dictsort" -> sortedItems(value, arguments.bind(name, 0, "case_sensitive", "by", "reverse"));
            case "unique" -> unique(value, arguments.bind(name, 0, "case_sensitive", "attribute"));
            case "min", "max" ->
                extreme(value, name.equals("min") ? "<" : ">", arguments.bind(name, 0, "case_sensitive", "attribute"));
            case "sum" -> sum(value, arguments.bind(name, 0, "attribute", "start"));
            default -> batch(value, arguments.bind(name, 1, "linecount", "fill_with"));
        };
    }

    /** One step of a path such as {@code tool_calls.0.id}: an index if it is all digits. */
    static Object pathStep(String step) {
        Cursor in = new Cursor(step);
        int index = in.number();
        return !step.isEmpty() && in.atEnd() ? Int.of(index) : Text.of(step);
    }

    private static Key<Object> getter(Object attribute, Object fallback) {
        List<Object> path = new ArrayList<>();
        if (attribute instanceof Text text) {
            for (Object step : Strings.split(text, Text.of("."), -1, false)) {
                path.add(pathStep(((Text) step).string()));
            }
        } else if (!(attribute instanceof None)) {
            path.add(attribute);
        }
        return item -> {
            Sandbox.spend(1L + path.size());
            Object value = item;
            for (Object step : path) {
                value = Members.subscript(value, step);
                value = value instanceof Undefined && !(fallback instanceof None) ? fallback : value;
            }
            return value;
        };
    }

    private static Key<Object> sortKey(Object attribute, boolean caseSensitive) {
        Key<Object> getter = getter(attribute, None.NONE);
        return item -> {
            Object key = getter.of(item);
            return !caseSensitive && key instanceof Text text ? Casing.LOWER.apply(text) : key;
        };
    }

    /** Jinja's {@code map} and {@code select} treat every false value, None included, as empty. */
    private static Iterator<Object> itemsIfTrue(Object value) {
        return Values.isTrue(value) ? Values.iterate(value).iterator() : Collections.emptyIterator();
    }

    private static Generator map(Object value, Arguments arguments) {
        Key<Object> function;
        if (arguments.positional().isEmpty()) {
            Arguments bound = arguments.bind("map", 1, "attribute", "default");
            function = getter(bound.get(0), bound.get(1));
        } else {
            String filter = arguments.text(0).string();
            Arguments rest = arguments.skip(1);
            function = item -> Filters.apply(filter, item, rest);
        }
        Sandbox.allocateSlots(arguments.positional().size());
        Iterator<Object> items = itemsIfTrue(value);
        return new Generator(() -> items.hasNext() ? function.of(items.next()) : null);
    }

    private static Generator select(String name, Object value, Arguments arguments) {
        int testAt = name.endsWith("attr") ? 1 : 0;
        if (arguments.positional().size() < testAt) {
            throw TemplateException.failure(name + " needs the name of an attribute");
        }
        Key<Object> key = getter(testAt == 1 ? arguments.get(0) : None.NONE, None.NONE);
        String test =
                arguments.positional().size() > testAt ? arguments.text(testAt).string() : null;
        Arguments rest = test == null ? Arguments.NONE : arguments.skip(testAt + 1);
        boolean wanted = name.startsWith("select");
        Sandbox.allocateSlots(arguments.positional().size());
        Iterator<Object> items = itemsIfTrue(value);
        return matching(
                items,
                item -> wanted
                        == (test == null ? Values.isTrue(key.of(item)) : Predicates.holds(test, key.of(item), rest)));
    }

    static Generator matching(Iterator<Object> items, Predicate<Object> test) {
        return new Generator(() -> {
            while (items.hasNext()) {
                Object item = items.next();
                if (test.test(item)) {
                    return item;
                }
            }
            return null;
        });
    }

    private static Generator unique(Object value, Arguments arguments) {
        Key<Object> key = sortKey(arguments.get(1), arguments.flag(0));
        Set<String> seen = new HashSet<>();
        return matching(Values.iterate(value).iterator(), item -> {
            Sandbox.allocateSlots(1);
            return seen.add(Dict.identity(key.of(item)));
        });
    }

    private static Seq sorted(Object value, Arguments arguments) {
        List<Key<Object>> keys = new ArrayList<>();
        Object attributes = arguments.get(2);
        for (Object attribute :
                attributes instanceof Text text ? Strings.split(text, Text.of(","), -1, false) : List.of(attributes)) {
            keys.add(sortKey(attribute, arguments.flag(1)));
        }
        List<Object> items = new ArrayList<>(Values.toList(value));
        sort(
                items,
                item -> {
                    List<Object> parts = Arithmetic.newList(keys.size());
                    for (Key<Object> key : keys) {
                        parts.add(key.of(item));
                    }
                    return Seq.list(parts);
                },
                arguments.flag(0));
        return Seq.list(items);
    }

    private static Seq sortedItems(Object value, Arguments arguments) {
        String by = Values.text(arguments.get(1, Text.of("key"))).string();
        if (!by.equals("key") && !by.equals("value")) {
            throw TemplateException.failure("dictsort sorts only by 'key' or by 'value'");
        }
        List<Object> items = pairs(value);
        sort(items, sortKey(Int.of(by.equals("key") ? 0 : 1), arguments.flag(0)), arguments.flag(2));
        return Seq.list(items);
    }

    /** Stable in both directions, as in Python. */
    static <T> void sort(List<T> items, Key<T> key, boolean descending) {
        Sandbox.allocate(64L * items.size());
        List<Keyed<T>> keyed = new ArrayList<>(items.size());
        for (T item : items) {
            keyed.add(new Keyed<>(key.of(item), item));
        }
        try {
            keyed.sort((a, b) -> {
                Sandbox.spend(1);
                return descending ? Comparisons.sortOrder(b.key(), a.key()) : Comparisons.sortOrder(a.key(), b.key());
            });
        } catch (TemplateException e) {
            throw e;
        } catch (IllegalArgumentException e) { // the JDK noticed an inconsistent order, which NaN inside lists causes
            throw TemplateException.failure("the items to sort have no consistent order");
        }
        for (int i = 0; i < keyed.size(); i++) {
            items.set(i, keyed.get(i).item());
        }
    }

    private static Object extreme(Object value, String beats, Arguments arguments) {
        Key<Object> key = sortKey(arguments.get(1), arguments.flag(0));
        Keyed<Object> best = null;
        for (Object item : Values.iterate(value)) {
            Keyed<Object> candidate = new Keyed<>(key.of(item), item);
            best = best == null || Comparisons.holds(beats, candidate.key(), best.key()) ? candidate : best;
        }
        return best == null ? Undefined.because("an empty sequence has no least or greatest item") : best.item();
    }

    private static Object sum(Object value, Arguments arguments) {
        Key<Object> key = getter(arguments.get(0), None.NONE);
        Object total = arguments.get(1, Int.of(0));
        for (Object item : Values.iterate(value)) {
            total = Arithmetic.apply("+", total, key.of(item));
        }
        return total;
    }

    private static Generator batch(Object value, Arguments arguments) {
        int size = Int.index(arguments.get(0));
        Iterator<Object> items = Values.iterate(value).iterator();
        return new Generator(() -> {
            List<Object> batch = new ArrayList<>();
            while (items.hasNext()
                    ? size <= 0 || batch.size() < size
                    : !batch.isEmpty() && !arguments.isNone(1) && batch.size() < size) {
                Sandbox.allocateSlots(1);
                batch.add(items.hasNext() ? items.next() : arguments.get(1));
            }
            return batch.isEmpty() ? null : Seq.list(batch);
        });
    }

    static Generator items(Object value) {
        return Generator.over(value instanceof Undefined ? List.of() : pairs(value));
    }

    private static List<Object> pairs(Object value) {
        if (value instanceof Dict dict) {
            return dict.view(Seq.Kind.DICT_ITEMS).items();
        }
        throw Values.refuse(value, "is not a mapping, so it has no item pairs");
    }

    static Object first(Object value) {
        Iterator<Object> items = Values.iterate(value).iterator();
        return items.hasNext() ? items.next() : Undefined.because("an empty sequence has no first item");
    }

    static Object last(Object value) {
        if (value instanceof Generator) {
            throw Values.refuse(value, "is not reversible");
        }
        List<Object> items = Values.view(value);
        return items.isEmpty() ? Undefined.because("an empty sequence has no last item") : items.getLast();
    }

    static Object reverse(Object value) {
        if (value instanceof Text) {
            return Members.slice(value, None.NONE, None.NONE, Int.of(-1));
        } else if (value instanceof Generator) {
            return Members.slice(Seq.list(Values.toList(value)), None.NONE, None.NONE, Int.of(-1));
        }
        return Generator.over(Values.view(value).reversed());
    }
}
