package dev.lungo.graph.parallel;

import dev.lungo.graph.weights.Run;
import java.util.List;
import java.util.stream.IntStream;

/** Divides a length among ranks in whole units. */
final class Cuts {
    private Cuts() {}

    /**
     * Later ranks get what is left over, since the first has other work too.
     *
     * @param preferred a coarser unit, which is used if there are enough of it
     * @param what for the error
     */
    static List<Run> of(int length, int unit, int preferred, int ranks, String what) {
        int coarse = lcm(unit, preferred);
        int used = Math.ceilDiv(length, coarse) >= ranks ? coarse : unit;
        long units = Math.ceilDiv(length, used);
        if (units < ranks) {
            throw new IllegalArgumentException(
                    "tp %d is too many for this model: its %d %s can be cut only every %d. Use tp %d or less, or cp."
                            .formatted(ranks, length, what, unit, units));
        }
        return IntStream.range(0, ranks)
                .mapToObj(rank -> {
                    int first = (int) (units * rank / ranks) * used;
                    return new Run(first, (int) Math.min(length, units * (rank + 1) / ranks * used) - first);
                })
                .toList();
    }

    static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    static int lcm(int a, int b) {
        return Math.multiplyExact(a / gcd(a, b), b);
    }
}
