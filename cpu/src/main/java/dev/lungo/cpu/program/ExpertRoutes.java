package dev.lungo.cpu.program;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Mixture;
import java.util.Arrays;

/** Which experts each token of a step visits, and the same visits sorted by expert. */
final class ExpertRoutes {
    private final Mixture mixture;
    private final float[] gains;

    // By token, and then by rising expert.
    private final int[] experts;
    private final float[] shares;
    private final int[] places;

    private final int[] tokenByPlace;
    private final int[] ends;

    ExpertRoutes(Mixture mixture, float[] gains, int mostTokens) {
        this.mixture = mixture;
        this.gains = gains;
        experts = new int[mostTokens * mixture.used()];
        shares = new float[experts.length];
        places = new int[experts.length];
        tokenByPlace = new int[experts.length];
        ends = new int[mixture.experts()];
    }

    /** Different tokens may be routed at once. Scores that are NaN still give valid experts. */
    void route(int token, long scores) {
        int first = token * mixture.used();
        int last = first + mixture.used() - 1;
        for (int expert = 0; expert < mixture.experts(); expert++) {
            float score = Raw.getFloat(scores, expert);
            int at = Math.min(first + expert, last + 1);
            for (; at > first && score > shares[at - 1]; at--) {
                if (at <= last) {
                    shares[at] = shares[at - 1];
                    experts[at] = experts[at - 1];
                }
            }
            if (at <= last) {
                shares[at] = score;
                experts[at] = expert;
            }
        }
        weigh(first, scores);
    }

    private void weigh(int first, long scores) {
        int end = first + mixture.used();
        double highest = shares[first];
        Arrays.sort(experts, first, end);
        double total = 0;
        for (int visit = first; visit < end; visit++) {
            shares[visit] = (float) StrictMath.exp(Raw.getFloat(scores, experts[visit]) - highest);
            total += mixture.renormalises() ? shares[visit] : 0;
        }
        for (int expert = 0; !mixture.renormalises() && expert < mixture.experts(); expert++) {
            total += StrictMath.exp(Raw.getFloat(scores, expert) - highest);
        }
        for (int visit = first; visit < end; visit++) {
            shares[visit] = (float) (shares[visit] / total * gains[experts[visit]]);
        }
    }

    /** After every token has been routed. */
    void sort(int tokens) {
        Arrays.fill(ends, 0);
        for (int visit = 0; visit < tokens * mixture.used(); visit++) {
            places[visit] = ends[experts[visit]]++;
        }
        for (int expert = 1; expert < ends.length; expert++) {
            ends[expert] += ends[expert - 1];
        }
        for (int visit = 0; visit < tokens * mixture.used(); visit++) {
            places[visit] += start(experts[visit]);
            tokenByPlace[places[visit]] = visit / mixture.used();
        }
    }

    /** The first of the expert's places among the sorted visits. */
    int start(int expert) {
        return expert == 0 ? 0 : ends[expert - 1];
    }

    int end(int expert) {
        return ends[expert];
    }

    int token(int place) {
        return tokenByPlace[place];
    }

    int place(int token, int choice) {
        return places[token * mixture.used() + choice];
    }

    float share(int token, int choice) {
        return shares[token * mixture.used() + choice];
    }
}
