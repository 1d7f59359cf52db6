package dev.lungo;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** How well some documents suit a query. */
public final class Ranking {
    private final List<Double> scores;
    private final int tokenCount;

    Ranking(List<float[]> rows, int tokenCount) {
        scores = rows.stream().map(row -> (double) row[0]).toList();
        this.tokenCount = tokenCount;
    }

    /** In the order of the documents; higher is better. The model declares whether they are logits or probabilities. */
    public List<Double> scores() {
        return scores;
    }

    /** The documents' indices, the best first. */
    public List<Integer> order() {
        return IntStream.range(0, scores.size())
                .boxed()
                .sorted(Comparator.comparing(scores::get).reversed())
                .toList();
    }

    /** How many tokens the model read in all. */
    public int tokenCount() {
        return tokenCount;
    }
}
