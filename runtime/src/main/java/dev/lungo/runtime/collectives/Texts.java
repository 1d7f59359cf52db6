package dev.lungo.runtime.collectives;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** How errors and dumps spell things. */
final class Texts {
    private Texts() {}

    static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static String list(long[] numbers) {
        return Arrays.stream(numbers).mapToObj(Long::toString).collect(Collectors.joining(",", "[", "]"));
    }

    /** "rank 2" or "ranks 0,1,3". */
    static String ranks(Collection<Integer> ranks) {
        return (ranks.size() == 1 ? "rank " : "ranks ")
                + ranks.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    static String capitalised(String text) {
        return Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }

    /** The ranks that have each value, the most first. */
    static <T> List<Map.Entry<T, List<Integer>>> byValue(SortedMap<Integer, T> values) {
        Map<T, List<Integer>> ranks = new LinkedHashMap<>();
        values.forEach((rank, value) ->
                ranks.computeIfAbsent(value, _ -> new ArrayList<>()).add(rank));
        List<Map.Entry<T, List<Integer>>> sorted = new ArrayList<>(ranks.entrySet());
        sorted.sort(Comparator.comparingInt(entry -> -entry.getValue().size()));
        return sorted;
    }

    /** "Ranks 0,1: this. Rank 2: that" */
    static String sides(SortedMap<Integer, String> values) {
        return byValue(values).stream()
                .map(side -> capitalised(ranks(side.getValue())) + ": " + side.getKey())
                .collect(Collectors.joining(". "));
    }
}
