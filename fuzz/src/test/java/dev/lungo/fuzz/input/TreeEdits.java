package dev.lungo.fuzz.input;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** Changes a tree and keeps it well formed, so that the change reaches the code behind the outer parser. */
public final class TreeEdits {
    private static final List<Object> EMPTY_VALUES = Arrays.asList(
            null, true, false, "", List.of(), Map.of(), List.of(List.of()), Collections.singletonList(null));

    /** An object with more members is data, such as a vocabulary, and its names would swamp the others. */
    private static final int MAX_NAMES = 100;

    private static final int MAX_NESTING = 250;

    private final List<String> words;
    private final ByteEdits byteEdits;

    /** What the seeds have under each name. */
    private final Map<Object, List<Object>> seen = new LinkedHashMap<>();

    private final List<Object> names;

    public TreeEdits(List<?> seeds, List<String> words) {
        this.words = words;
        byteEdits = new ByteEdits(words);
        seeds.forEach(this::learn);
        seen.replaceAll((_, values) -> new ArrayList<>(new LinkedHashSet<>(values)));
        names = List.copyOf(seen.keySet());
    }

    public ByteEdits byteEdits() {
        return byteEdits;
    }

    /** As many edits as there are choices for. Now and then the last is made to the text. */
    public byte[] editedJson(Object seed, Choices choices) {
        boolean damagesText = choices.oneIn(8);
        Object tree = seed;
        while (choices.remain()) {
            if (damagesText && choices.oneIn(2)) {
                return byteEdits.apply(Trees.json(tree), choices);
            }
            tree = apply(tree, choices);
        }
        return Trees.json(tree);
    }

    /** One edit. */
    public Object apply(Object tree, Choices choices) {
        int kind = choices.below(16);
        List<Object> path = path(tree, choices);
        Object node = Trees.at(tree, path);
        if (kind < 5 || path.isEmpty()) {
            return Trees.with(tree, path, varied(node, choices));
        }
        List<Object> parentPath = path.subList(0, path.size() - 1);
        Object parent = Trees.at(tree, parentPath);
        return switch (kind) {
            case 5, 6 -> Trees.with(tree, path, anyValue(choices));
            case 7, 8 -> Trees.with(tree, path, valueFor(path.getLast(), choices));
            case 9, 10 -> Trees.with(tree, parentPath, without(parent, path.getLast()));
            case 11, 12 -> Trees.with(tree, parentPath, varied(parent, choices));
            case 13 -> Trees.with(tree, parentPath, withCopies(parent, path.getLast(), node, choices));
            case 14 -> nested(tree, path, choices);
            default -> {
                // A size or a name often has to change in several places at once.
                Object other = varied(node, choices);
                boolean fits = node != null && Trees.weight(other) < 100;
                yield Trees.mapLeaves(tree, leaf -> fits && node.equals(leaf) ? other : leaf);
            }
        };
    }

    private void learn(Object tree) {
        if (tree instanceof Map<?, ?> members && members.size() <= MAX_NAMES) {
            members.forEach((name, value) -> {
                seen.computeIfAbsent(name, _ -> new ArrayList<>()).add(value);
                learn(value);
            });
        } else if (tree instanceof List<?> items) {
            items.forEach(this::learn);
        }
    }

    /** By descent, so that a long list is no likelier to be hit than a setting beside it. */
    private static List<Object> path(Object tree, Choices choices) {
        List<Object> path = new ArrayList<>();
        for (Object node = tree; size(node) > 0 && !choices.oneIn(path.isEmpty() ? 16 : 5); ) {
            int index = choices.below(size(node));
            Object step = node instanceof Map<?, ?> members
                    ? List.copyOf(members.keySet()).get(index)
                    : index;
            path.add(step);
            node = Trees.at(node, List.of(step));
        }
        return path;
    }

    private static int size(Object node) {
        return node instanceof Map<?, ?> members ? members.size() : node instanceof List<?> items ? items.size() : 0;
    }

    /** Another value of the same kind. */
    private Object varied(Object node, Choices choices) {
        return switch (node) {
            case Boolean truth -> !truth;
            case Long number
            when choices.oneIn(2) -> choices.among(List.of(number + 1, number - 1, number * 2, number / 2));
            case Number _ -> number(choices);
            case String text -> choices.oneIn(2) ? text(choices) : byteEdits.apply(text, choices);
            case byte[] bytes -> byteEdits.apply(bytes, choices);
            case Map<?, ?> members -> {
                Object name = choices.oneIn(3) ? text(choices) : choices.among(names);
                Map<Object, Object> copy = new LinkedHashMap<>(members);
                copy.put(name, valueFor(name, choices));
                yield copy;
            }
            case List<?> items -> {
                List<Object> copy = new ArrayList<>(items);
                copy.add(choices.below(items.size() + 1), anyValue(choices));
                yield copy;
            }
            case null, default -> anyValue(choices);
        };
    }

    private Object valueFor(Object name, Choices choices) {
        return seen.containsKey(name) ? choices.among(seen.get(name)) : anyValue(choices);
    }

    private Object anyValue(Choices choices) {
        return switch (choices.below(5)) {
            case 0 -> choices.among(EMPTY_VALUES);
            case 1, 2 -> number(choices);
            case 3 -> text(choices);
            default -> valueFor(choices.among(names), choices);
        };
    }

    private static Object number(Choices choices) {
        return choices.oneIn(3) ? new Trees.Numeral(choices.among(Extremes.NUMBERS)) : choices.among(Extremes.INTEGERS);
    }

    private String text(Choices choices) {
        return choices.among(choices.oneIn(3) ? Extremes.TEXTS : words);
    }

    private static Object without(Object parent, Object step) {
        if (parent instanceof Map<?, ?> members) {
            Map<Object, Object> copy = new LinkedHashMap<>(members);
            copy.remove(step);
            return copy;
        }
        List<Object> copy = new ArrayList<>((List<?>) parent);
        copy.remove((int) step);
        return copy;
    }

    private Object withCopies(Object parent, Object step, Object node, Choices choices) {
        int count = choices.repeats(Trees.weight(node) + Trees.weight(step)) - 1;
        if (parent instanceof Map<?, ?> members) {
            Map<Object, Object> copy = new LinkedHashMap<>(members);
            String name = byteEdits.apply(step.toString(), choices);
            for (int i = 0; i < Math.min(count, 100_000 / (1 + name.length())); i++) {
                copy.put(i == 0 ? name : name + i, node);
            }
            return copy;
        }
        List<Object> copy = new ArrayList<>((List<?>) parent);
        copy.addAll((int) step, Collections.nCopies(count, node));
        return copy;
    }

    /** Puts an ancestor into its own descendant's place, again and again. */
    private static Object nested(Object tree, List<Object> path, Choices choices) {
        int top = Math.max(0, path.size() - 1 - choices.below(3));
        List<Object> inner = path.subList(top, path.size());
        Object ancestor = Trees.at(tree, path.subList(0, top));
        Object value = ancestor;
        for (int left = Math.min(MAX_NESTING / inner.size(), choices.repeats(Trees.weight(ancestor)) - 1);
                left > 0;
                left--) {
            value = Trees.with(ancestor, inner, value);
        }
        return depth(value) + top > MAX_NESTING ? tree : Trees.with(tree, path.subList(0, top), value);
    }

    private static int depth(Object tree) {
        Iterable<?> children = tree instanceof Map<?, ?> members
                ? members.values()
                : tree instanceof List<?> items ? items : List.of();
        int deepest = 0;
        for (Object child : children) {
            deepest = Math.max(deepest, depth(child));
        }
        return 1 + deepest;
    }
}
