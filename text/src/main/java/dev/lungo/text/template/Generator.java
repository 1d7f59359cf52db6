package dev.lungo.text.template;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Python generator, as {@code map} and {@code select} return: lazy, always true, without length, read only once. */
final class Generator implements Iterator<Object> {
    /** Gives the next item, or null at the end. */
    interface Source {
        @Nullable
        Object next();
    }

    private final Source source;
    private @Nullable Object ahead;

    Generator(Source source) {
        Sandbox.allocateSlots(2);
        this.source = source;
    }

    static Generator over(List<Object> items) {
        Iterator<Object> iterator = items.iterator();
        return new Generator(() -> iterator.hasNext() ? iterator.next() : null);
    }

    @Override
    public boolean hasNext() {
        if (ahead == null) {
            Sandbox.enter();
            ahead = source.next();
            Sandbox.leave();
        }
        return ahead != null;
    }

    @Override
    public Object next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Object item = Objects.requireNonNull(ahead);
        ahead = null;
        return item;
    }
}
