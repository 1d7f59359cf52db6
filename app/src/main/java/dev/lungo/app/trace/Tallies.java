package dev.lungo.app.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Running totals by key. Each has a number, which can stand for it in a sorted row. Their count is bounded. */
final class Tallies<K, T> {
    /** A trace in which every event has a name of its own must not fill the heap. */
    static final int MAX_KEYS = 20_000;

    static final String OTHERS = "(all others)";
    private static final int MAX_NAME = 256;

    private final Map<K, Integer> numbers = new HashMap<>();
    private final List<T> tallies = new ArrayList<>();
    private final Function<K, T> create;
    private final K overflow;

    /** @param overflow stands for every key beyond the limit */
    Tallies(K overflow, Function<K, T> create) {
        this.overflow = overflow;
        this.create = create;
    }

    /** Templated kernels' names run to kilobytes. The hash keeps two long ones apart. */
    static String shorten(String name) {
        return name.length() <= MAX_NAME
                ? name
                : name.substring(0, MAX_NAME - 12) + "... " + HexFormat.of().toHexDigits(name.hashCode());
    }

    int number(K key) {
        return numbers.computeIfAbsent(
                tallies.size() < MAX_KEYS || numbers.containsKey(key) ? key : overflow, added -> {
                    tallies.add(create.apply(added));
                    return tallies.size() - 1;
                });
    }

    T of(K key) {
        return get(number(key));
    }

    T get(long number) {
        return tallies.get((int) number);
    }

    List<T> all() {
        return tallies;
    }
}
