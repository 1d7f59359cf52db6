package dev.lungo.text.reply;

import java.util.List;
import java.util.Optional;

/**
 * The markers around a model's reasoning.
 *
 * @param label what follows the opening marker
 * @param padding the line break, if any, with which the family sets off the closing marker
 */
record Thinking(String marker, String label, String close, String padding) {
    /** Up to this many line breaks after the reasoning belong to neither it nor the answer. */
    static final int GAP = 2;

    static final Thinking GEMMA = new Thinking("<|channel>", "thought", "<channel|>", "");

    private static final List<Thinking> KNOWN = List.of(
            GEMMA, new Thinking("<think>", "", "</think>", "\n"), new Thinking("[THINK]", "", "[/THINK]", "\n"));

    static Optional<Thinking> usedBy(String templateSource) {
        return KNOWN.stream()
                .filter(known -> templateSource.contains(known.marker) || templateSource.contains(known.close))
                .findFirst();
    }

    String open() {
        return marker + label;
    }

    /** Reasoning that is closed before it begins. */
    String empty(boolean opened) {
        return (opened ? "" : open() + "\n") + padding + close + padding.repeat(GAP);
    }
}
