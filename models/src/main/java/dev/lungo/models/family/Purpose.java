package dev.lungo.models.family;

import dev.lungo.graph.ir.Pooling;

/** What a model's last layer gives, as its files declare. */
public sealed interface Purpose {
    /** Logits of the next token. */
    record Generate() implements Purpose {}

    /** @param prompt goes before every text */
    record Embed(Pooling pooling, boolean normalises, String prompt, boolean lowercases) implements Purpose {}

    /**
     * How well a document suits a query.
     *
     * @param labels 1 for a score, or 2 for the logits of yes and no
     * @param squashes whether the logistic function turns that into a probability
     */
    record Rank(int labels, boolean squashes) implements Purpose {}
}
