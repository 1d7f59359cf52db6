package dev.lungo.engine.sample;

import dev.lungo.tooling.stream.TokenScore;
import java.util.Arrays;
import java.util.List;

/** Log-probabilities of one row of logits. */
public final class Scores {
    private Scores() {}

    /** @param vocabulary only ids below this are listed among the likeliest, though the whole row counts */
    public static TokenScore of(float[] logits, int vocabulary, int token, int likeliest) {
        int[] best = new int[Math.min(likeliest, vocabulary)];
        int found = 0;
        for (int id = 0; id < vocabulary && best.length > 0; id++) {
            if (found < best.length || logits[id] > logits[best[found - 1]]) {
                int at = found < best.length ? found++ : found - 1;
                for (; at > 0 && logits[id] > logits[best[at - 1]]; at--) {
                    best[at] = best[at - 1];
                }
                best[at] = id;
            }
        }
        double logTotal = Softmax.logTotal(logits);
        return new TokenScore(
                token,
                logits[token] - logTotal,
                Arrays.stream(best)
                        .mapToObj(id -> new TokenScore(id, logits[id] - logTotal, List.of()))
                        .toList());
    }
}
