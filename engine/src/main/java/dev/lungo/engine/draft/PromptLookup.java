package dev.lungo.engine.draft;

/**
 * Guesses that a sequence will go on as it did after the longest earlier match of its end.
 *
 * <p>Every guess is checked against the token that really came, whether or not it was run as a draft. So it costs no
 * step to learn that drafts would fail, or that they would succeed again.
 */
public final class PromptLookup {
    private static final int SHORTEST_MATCH = 2;
    // These two bound the work for one token. A very common pair is so looked for only in the recent text.
    private static final int MAX_CANDIDATES = 64;
    private static final int MAX_COMPARED = 40;

    private final PairIndex index = new PairIndex();
    private final Acceptance acceptance = new Acceptance();
    /** The position of the token that is guessed to come next. */
    private int source;
    /** How many tokens before {@link #source} equal the sequence's last; 0 without a guess. */
    private int matched;

    /** Sees the sequence after each new token. The first call indexes the prompt too. */
    public void follow(int[] tokens, int length) {
        if (matched > 0) {
            boolean right = tokens[source] == tokens[length - 1];
            acceptance.record(matched, right);
            if (right) {
                source++;
                matched++;
                return;
            }
        }
        search(tokens, length);
    }

    /** The chance that a draft's token at this offset is right, if those before it are. 0 without a guess. */
    public double chance(int offset) {
        return matched == 0 ? 0 : acceptance.chance(matched + offset);
    }

    /** Writes a draft after the sequence's end. Copying forwards lets a short cycle repeat itself. */
    public void draft(int[] tokens, int length, int count) {
        for (int i = 0; i < count; i++) {
            tokens[length + i] = tokens[source + i];
        }
    }

    private void search(int[] tokens, int length) {
        matched = 0;
        int candidate = index.latest(tokens, length);
        for (int tried = 0; tried < MAX_CANDIDATES && candidate != PairIndex.NONE; tried++) {
            int most = Math.min(candidate, MAX_COMPARED);
            int same = 0;
            while (same < most && tokens[candidate - 1 - same] == tokens[length - 1 - same]) {
                same++;
            }
            if (same >= SHORTEST_MATCH && same > matched) {
                matched = same;
                source = candidate;
            }
            candidate = index.earlier(candidate);
        }
    }
}
