package dev.lungo.text.reply;

import java.util.List;
import java.util.Optional;

/** The markers around a model's reasoning. */
record Thinking(String open, String close) {
    /** Up to this many line breaks after the reasoning belong to neither it nor the answer. */
    static final int GAP = 2;

    private static final List<Thinking> KNOWN =
            List.of(new Thinking("<think>", "</think>"), new Thinking("[THINK]", "[/THINK]"));

    static Optional<Thinking> usedBy(String templateSource) {
        return KNOWN.stream()
                .filter(known -> templateSource.contains(known.open) || templateSource.contains(known.close))
                .findFirst();
    }
}
