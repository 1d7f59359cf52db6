package dev.lungo.engine.schedule;

import dev.lungo.engine.draft.StepCosts;
import java.util.List;

/**
 * Decides how many tokens each request of a decoding step drafts.
 *
 * <p>It maximises the geometric mean of the requests' expected speeds. Their sum would let one request that copies a
 * text slow all the others several times over.
 */
final class DraftPlanner {
    /** More rows must promise this much more speed, since both chances and costs are estimates. */
    private static final double MARGIN = 1.02;

    private final StepCosts costs;
    // By request: its rows so far, the tokens that they should yield, and the chance that one more row is accepted.
    private final int[] rows;
    private final double[] expected;
    private final double[] chance;
    /** The request that gets each row, from the most useful row on. */
    private final int[] owners = new int[StepCosts.MAX_ROWS];

    DraftPlanner(StepCosts costs, int maxRequests) {
        this.costs = costs;
        rows = new int[maxRequests];
        expected = new double[maxRequests];
        chance = new double[maxRequests];
    }

    /** Adds up to {@code spareRows} in all to the requests' chunks. */
    void plan(List<Request> decoding, int spareRows) {
        if (costs.hasPlainStep(decoding.size())) {
            int worthwhile = rank(decoding, Math.min(spareRows, StepCosts.MAX_ROWS));
            for (int row = 0; row < worthwhile; row++) {
                decoding.get(owners[row]).chunk++;
            }
        }
    }

    /** Fills {@link #owners}, and says how many of them make the fastest step. */
    private int rank(List<Request> decoding, int mostRows) {
        int requests = decoding.size();
        for (int i = 0; i < requests; i++) {
            rows[i] = 0;
            expected[i] = 1;
            chance[i] = decoding.get(i).draftChance(0);
        }
        double product = 1;
        double bestSpeed = 1;
        int bestRows = 0;
        for (int row = 0; row < mostRows; row++) {
            int owner = gainsMost(requests);
            if (chance[owner] == 0) {
                break;
            }
            owners[row] = owner;
            product *= 1 + chance[owner] / expected[owner];
            expected[owner] += chance[owner];
            chance[owner] *= decoding.get(owner).draftChance(++rows[owner]);
            double speed = Math.pow(product, 1.0 / requests) / costs.relative(requests, row + 1);
            if (speed > bestSpeed * MARGIN) {
                bestSpeed = speed;
                bestRows = row + 1;
            }
        }
        return bestRows;
    }

    private int gainsMost(int requests) {
        int best = 0;
        for (int i = 1; i < requests; i++) {
            if (chance[i] / expected[i] > chance[best] / expected[best]) {
                best = i;
            }
        }
        return best;
    }
}
