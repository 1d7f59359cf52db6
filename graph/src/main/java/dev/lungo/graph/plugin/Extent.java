package dev.lungo.graph.plugin;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What output shapes may depend on, of one input.
 *
 * @param values its elements, if it is a shape input, or else empty
 */
public record Extent(List<Long> shape, List<Long> values) {
    public Extent {
        shape = List.copyOf(shape);
        values = List.copyOf(values);
    }

    public static Extent of(long... shape) {
        return new Extent(Arrays.stream(shape).boxed().toList(), List.of());
    }

    /** A shape input: a vector of int32 on the host. */
    public static Extent ofValues(long... values) {
        return new Extent(
                List.of((long) values.length), Arrays.stream(values).boxed().toList());
    }

    boolean isWithin(Extent least, Extent most) {
        return between(least.shape, shape, most.shape) && between(least.values, values, most.values);
    }

    private static boolean between(List<Long> least, List<Long> own, List<Long> most) {
        return least.size() == own.size()
                && most.size() == own.size()
                && IntStream.range(0, own.size())
                        .allMatch(i -> least.get(i) <= own.get(i) && own.get(i) <= most.get(i));
    }
}
