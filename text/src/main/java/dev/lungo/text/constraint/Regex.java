package dev.lungo.text.constraint;

import java.util.List;

/** Compiles the regular part of ECMAScript's patterns, which JSON Schema uses. */
public final class Regex {
    sealed interface Node {}

    record Characters(CharSet set) implements Node {}

    record Series(List<Node> items) implements Node {}

    record Choice(List<Node> options) implements Node {}

    record Repeated(Node body, int least, int most) implements Node {}

    record Anchor(boolean atStart) implements Node {}

    /** What lies on one side of a node. */
    private enum Side {
        MORE_PATTERN,
        ANY_TEXT,
        END
    }

    private final Grammar grammar;

    private Regex(Grammar grammar) {
        this.grammar = grammar;
    }

    /**
     * The texts that the pattern matches from end to end.
     *
     * @throws IllegalArgumentException if it is broken, or uses what no automaton can follow
     */
    public static Term whole(Grammar grammar, String pattern) {
        return new Regex(grammar).compile(pattern, Side.END);
    }

    /** The texts in which it matches somewhere. */
    static Term anywhere(Grammar grammar, String pattern) {
        return new Regex(grammar).compile(pattern, Side.ANY_TEXT);
    }

    private Term compile(String pattern, Side sides) {
        Node parsed = RegexParser.parse(pattern);
        grammar.spend(4L * pattern.length());
        return lower(parsed, sides, sides);
    }

    private Term lower(Node node, Side left, Side right) {
        return switch (node) {
            case Choice(List<Node> options) ->
                grammar.either(options.stream()
                        .map(option -> lower(option, left, right))
                        .toList());
            case Series(List<Node> items) -> series(items, left, right);
            case Anchor(boolean atStart) -> {
                if ((atStart ? left : right) == Side.MORE_PATTERN) {
                    throw new IllegalArgumentException("^ and $ are supported only at the ends of a pattern.");
                }
                yield padding(atStart ? right : left);
            }
            case Characters(CharSet set) -> grammar.sequence(padding(left), grammar.chars(set), padding(right));
            case Repeated(Node body, int least, int most) ->
                grammar.sequence(
                        padding(left),
                        grammar.repeat(lower(body, Side.MORE_PATTERN, Side.MORE_PATTERN), least, most),
                        padding(right));
        };
    }

    private Term series(List<Node> items, Side left, Side right) {
        if (items.isEmpty()) {
            return padding(left == Side.ANY_TEXT ? left : right);
        }
        Term[] parts = new Term[items.size()];
        // Beside an anchor is still an end, as in ^(^a|b).
        Side before = left;
        for (int i = 0; i < parts.length; i++) {
            boolean beforeAnchor = i == parts.length - 2 && items.getLast().equals(new Anchor(false));
            parts[i] = lower(
                    items.get(i), before, i == parts.length - 1 ? right : beforeAnchor ? Side.END : Side.MORE_PATTERN);
            before = items.get(i).equals(new Anchor(true)) ? Side.END : Side.MORE_PATTERN;
        }
        return grammar.sequence(parts);
    }

    private Term padding(Side side) {
        return side == Side.ANY_TEXT ? grammar.anyText() : Term.DONE;
    }
}
