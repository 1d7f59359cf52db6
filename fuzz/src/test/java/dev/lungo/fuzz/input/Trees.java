package dev.lungo.fuzz.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.text.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** JSON as maps and lists. A change makes a new tree, which shares the rest with the old one. */
public final class Trees {
    /** A number that is written just as it is spelled. */
    public static final class Numeral extends Number {
        private static final long serialVersionUID = 1;

        private final String text;

        Numeral(String text) {
            this.text = text;
        }

        @Override
        public double doubleValue() {
            return Double.parseDouble(text);
        }

        @Override
        public float floatValue() {
            return (float) doubleValue();
        }

        @Override
        public long longValue() {
            return (long) doubleValue();
        }

        @Override
        public int intValue() {
            return (int) doubleValue();
        }

        @Override
        public String toString() {
            return text;
        }
    }

    private Trees() {}

    /** Half a surrogate pair is escaped, which is the only way that it can reach a parser. */
    public static byte[] json(Object tree) {
        String text = Json.writeCompact(tree);
        StringBuilder escaped = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            if (Character.getType(c) == Character.SURROGATE) {
                escaped.append("\\u").append(Integer.toHexString(c));
            } else {
                escaped.appendCodePoint(c);
            }
        });
        return escaped.toString().getBytes(UTF_8);
    }

    /** None, if an edit has made it something else than an object. */
    public static Map<?, ?> members(Object tree) {
        return tree instanceof Map<?, ?> members ? members : Map.of();
    }

    /** @param path of names and indices */
    static Object at(Object tree, List<Object> path) {
        Object node = tree;
        for (Object step : path) {
            node = node instanceof Map<?, ?> members ? members.get(step) : ((List<?>) node).get((int) step);
        }
        return node;
    }

    static Object with(Object tree, List<Object> path, Object value) {
        if (path.isEmpty()) {
            return value;
        }
        Object child = with(at(tree, path.subList(0, 1)), path.subList(1, path.size()), value);
        if (tree instanceof Map<?, ?> members) {
            Map<Object, Object> copy = new LinkedHashMap<>(members);
            copy.put(path.getFirst(), child);
            return copy;
        }
        List<Object> copy = new ArrayList<>((List<?>) tree);
        copy.set((int) path.getFirst(), child);
        return copy;
    }

    static Object mapLeaves(Object tree, UnaryOperator<Object> change) {
        if (tree instanceof Map<?, ?> members) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            members.forEach((name, value) -> copy.put(name, mapLeaves(value, change)));
            return copy;
        }
        return tree instanceof List<?> items
                ? items.stream().map(item -> mapLeaves(item, change)).toList()
                : change.apply(tree);
    }

    /** Roughly its length as text. */
    static long weight(Object tree) {
        return 4
                + switch (tree) {
                    case Map<?, ?> members -> weight(members.keySet()) + weight(members.values());
                    case Collection<?> items ->
                        items.stream().mapToLong(Trees::weight).sum();
                    case String text -> text.length();
                    case byte[] bytes -> bytes.length;
                    case null, default -> 0;
                };
    }
}
