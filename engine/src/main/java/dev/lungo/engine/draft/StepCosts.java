package dev.lungo.engine.draft;

/**
 * What drafted rows add to the time of a decoding step, as measured.
 *
 * <p>A step's time drifts with the depth of its requests and the load on the machine, so costs are kept as multiples of
 * a recent plain step, one without drafts. Each figure is the lesser of its last two samples: a step may be slow for
 * generating a kernel or collecting garbage, but is never fast by accident.
 */
public final class StepCosts {
    /** Most drafted rows in one step. */
    public static final int MAX_ROWS = 15;

    /** Until something is measured, reading the weights is assumed to take as long as computing this many rows. */
    private static final int ASSUMED_FIXED_ROWS = 3;
    /** A plain step is timed again after this many with drafts. */
    private static final int PLAIN_INTERVAL = 32;
    /** A cost is forgotten after this many steps, or a slow moment could switch drafts off for good. */
    private static final int LIFETIME = 128;

    private static final class Samples {
        double last;
        double least;
        int count;
        long step;

        void add(double sample, long now) {
            count = now - step > LIFETIME ? 1 : Math.min(2, count + 1);
            least = Math.min(last, sample);
            last = sample;
            step = now;
        }

        boolean isKnown(long now, int lifetime) {
            return count == 2 && now - step <= lifetime;
        }
    }

    /** By requests in the step, and by drafted rows. */
    private final Samples[][] relative;

    private final Samples plainNanos = new Samples();
    private int plainRequests;
    private long step;

    public StepCosts(int maxRequests) {
        relative = new Samples[maxRequests + 1][MAX_ROWS + 1];
        for (Samples[] byRows : relative) {
            for (int rows = 0; rows <= MAX_ROWS; rows++) {
                byRows[rows] = new Samples();
            }
        }
    }

    /** Whether there is a plain step to compare with. If not, the next one must be plain. */
    public boolean hasPlainStep(int requests) {
        return requests == plainRequests && plainNanos.isKnown(step, PLAIN_INTERVAL - 1);
    }

    /** For when other requests, at other depths, are about to decode. */
    public void forgetPlainStep() {
        plainNanos.count = 0;
    }

    public void record(int requests, int draftedRows, long nanos) {
        step++;
        if (draftedRows > 0) {
            relative[requests][draftedRows].add(Math.max(1, nanos / plainNanos.least), step);
            return;
        }
        if (requests != plainRequests) {
            forgetPlainStep();
            plainRequests = requests;
        }
        plainNanos.add((double) Math.max(1, nanos), step);
    }

    /** A step's time over a plain one's. Sizes that were not measured lie on straight lines through those that were. */
    public double relative(int requests, int draftedRows) {
        Samples[] byRows = relative[requests];
        int below = draftedRows;
        while (below > 0 && !byRows[below].isKnown(step, LIFETIME)) {
            below--;
        }
        int above = draftedRows + 1;
        while (above <= MAX_ROWS && !byRows[above].isKnown(step, LIFETIME)) {
            above++;
        }
        double base = below == 0 ? 1 : byRows[below].least;
        double perRow;
        if (above <= MAX_ROWS) {
            perRow = (byRows[above].least - base) / (above - below);
        } else {
            perRow = below > 0 ? (base - 1) / below : 1.0 / (requests + ASSUMED_FIXED_ROWS);
        }
        return base + perRow * (draftedRows - below);
    }
}
