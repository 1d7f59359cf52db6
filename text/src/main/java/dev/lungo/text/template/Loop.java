package dev.lungo.text.template;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The variable {@code loop}. It reads ahead only when asked, since a loop's filter may depend on what its body does. */
final class Loop implements Callable {
    private final int depth;
    private final @Nullable Callable recursion;
    private Iterator<Object> rest;
    private int length;
    private int index = -1;
    private Object previous = None.NONE;
    private Object current = None.NONE;
    private @Nullable Object ahead;
    private @Nullable Seq lastChanged;

    /** @param items a list, text, dictionary or generator */
    Loop(Object items, int depth, @Nullable Callable recursion) {
        this.rest = Values.iterate(items).iterator();
        this.length = items instanceof Generator ? -1 : Values.length(items);
        this.depth = depth;
        this.recursion = recursion;
    }

    /** Moves to the next item, or gives null at the end. */
    @Nullable
    Object advance() {
        Object next = peek();
        if (next != null) {
            Sandbox.spend(2);
            ahead = null;
            previous = current;
            current = next;
            index++;
        }
        return next;
    }

    private @Nullable Object peek() {
        if (ahead == null && rest.hasNext()) {
            ahead = rest.next();
        }
        return ahead;
    }

    int length() {
        if (length < 0) {
            List<Object> remaining = Values.toList(rest);
            length = index + 1 + (ahead == null ? 0 : 1) + remaining.size();
            rest = remaining.iterator();
        }
        return length;
    }

    @Override
    public @Nullable Object attribute(String name) {
        return switch (name) {
            case "index" -> Int.of(index + 1L);
            case "index0" -> Int.of(index);
            case "revindex" -> Int.of((long) length() - index);
            case "revindex0" -> Int.of(length() - index - 1L);
            case "first" -> index == 0;
            case "last" -> peek() == null;
            case "length" -> Int.of(length());
            case "depth" -> Int.of(depth + 1L);
            case "depth0" -> Int.of(depth);
            case "previtem" -> index == 0 ? Undefined.because("there is no previous item") : previous;
            case "nextitem" -> peek() == null ? Undefined.because("there is no next item") : peek();
            case "cycle" -> (Callable) this::cycle;
            case "changed" -> (Callable) this::changed;
            default -> null;
        };
    }

    private Object cycle(Arguments arguments) {
        if (arguments.positional().isEmpty()) {
            throw TemplateException.failure("loop.cycle needs at least one item");
        }
        return arguments.get(index % arguments.positional().size());
    }

    private Object changed(Arguments arguments) {
        Sandbox.allocateSlots(1L + arguments.positional().size());
        Seq values = Seq.list(arguments.positional());
        boolean changed = lastChanged == null || !Comparisons.equal(lastChanged, values);
        lastChanged = values;
        return changed;
    }

    @Override
    public Object call(Arguments arguments) {
        if (recursion == null) {
            throw TemplateException.failure("only a loop marked 'recursive' can be called");
        }
        return recursion.call(arguments);
    }
}
