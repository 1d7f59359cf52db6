package dev.lungo.text.constraint;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A long list of options by the character that each begins with, so that a step need not try them all. */
final class OptionIndex {
    private final Map<Integer, List<Term>> byFirst = new HashMap<>();
    private final List<Term> others = new ArrayList<>();

    OptionIndex(List<Term> options) {
        for (Term option : options) {
            Term head = option.shape instanceof Shape.Sequence sequence ? sequence.head() : option;
            if (head.shape instanceof Shape.Literal(String text, int from) && from < text.length()) {
                byFirst.computeIfAbsent(text.codePointAt(from), _ -> new ArrayList<>())
                        .add(option);
            } else {
                others.add(option);
            }
        }
    }

    void forEachCandidate(int c, Consumer<Term> action) {
        byFirst.getOrDefault(c, List.of()).forEach(action);
        others.forEach(action);
    }
}
