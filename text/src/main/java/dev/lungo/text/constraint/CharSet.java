package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A set of code points. Surrogates are never in it, since no text holds one alone. */
final class CharSet {
    static final int END = Character.MAX_CODE_POINT + 1;
    static final CharSet ANY = range(0, END - 1);

    /** Rising: the first code point of each range, and the first after it. */
    private final int[] edges;

    private final int hash;

    private CharSet(int[] edges) {
        this.edges = edges;
        hash = Arrays.hashCode(edges);
    }

    static CharSet range(int first, int last) {
        return ofRanges(List.of(new int[] {first, last + 1}));
    }

    static CharSet of(String characters) {
        return ofRanges(
                characters.codePoints().mapToObj(c -> new int[] {c, c + 1}).toList());
    }

    static CharSet matching(IntPredicate test) {
        List<int[]> ranges = new ArrayList<>();
        for (int c = 0; c < END; c++) {
            int first = c;
            while (c < END && test.test(c)) {
                c++;
            }
            if (c > first) {
                ranges.add(new int[] {first, c});
            }
        }
        return ofRanges(ranges);
    }

    static CharSet union(List<CharSet> sets) {
        List<int[]> ranges = new ArrayList<>();
        for (CharSet set : sets) {
            for (int i = 0; i < set.edges.length; i += 2) {
                ranges.add(new int[] {set.edges[i], set.edges[i + 1]});
            }
        }
        return ofRanges(ranges);
    }

    static boolean isSurrogate(int c) {
        return c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE;
    }

    CharSet complement() {
        List<int[]> gaps = new ArrayList<>();
        for (int i = 0; i <= edges.length; i += 2) {
            gaps.add(new int[] {i == 0 ? 0 : edges[i - 1], i == edges.length ? END : edges[i]});
        }
        return ofRanges(gaps);
    }

    boolean contains(int c) {
        int at = Arrays.binarySearch(edges, c);
        return (at >= 0 ? at + 1 : -at - 1) % 2 == 1;
    }

    boolean isEmpty() {
        return edges.length == 0;
    }

    IntStream edges() {
        return Arrays.stream(edges);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CharSet set && Arrays.equals(edges, set.edges);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    private static CharSet ofRanges(List<int[]> ranges) {
        List<int[]> parts = new ArrayList<>();
        for (int[] range : ranges) {
            parts.add(new int[] {range[0], Math.min(range[1], Character.MIN_SURROGATE)});
            parts.add(new int[] {Math.max(range[0], Character.MAX_SURROGATE + 1), range[1]});
        }
        parts.removeIf(part -> part[0] >= part[1]);
        parts.sort(Comparator.comparingInt(part -> part[0]));
        int[] edges = new int[2 * parts.size()];
        int count = 0;
        for (int[] part : parts) {
            if (count > 0 && part[0] <= edges[count - 1]) {
                edges[count - 1] = Math.max(edges[count - 1], part[1]);
            } else {
                edges[count++] = part[0];
                edges[count++] = part[1];
            }
        }
        return new CharSet(Arrays.copyOf(edges, count));
    }
}
