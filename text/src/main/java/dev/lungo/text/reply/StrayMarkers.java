package dev.lungo.text.reply;

import dev.lungo.text.constraint.Spelling;
import java.util.List;
import java.util.function.Consumer;

/** Drops the markers that a model writes into free text, where they mean nothing. */
final class StrayMarkers {
    private final RawText start;
    private final Consumer<String> out;
    private RawText state;

    StrayMarkers(List<String> markers, Consumer<String> out) {
        this.out = out;
        start = RawText.verbatim(markers);
        state = start;
    }

    void accept(String text) {
        if (start.ends().isEmpty()) {
            out.accept(text);
            return;
        }
        text.codePoints().forEach(c -> {
            Spelling.Step step = state.step(c);
            out.accept(step.json());
            state = step.next() instanceof RawText rest ? rest : start;
        });
    }

    /** Gives up what turned out not to be a marker. */
    void flush() {
        out.accept(state.held());
        state = start;
    }
}
