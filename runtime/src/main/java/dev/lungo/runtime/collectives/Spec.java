package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A tensor without its memory.
 *
 * @param shape null where ranks may differ in it
 */
record Spec(DataType type, Buffer.Device device, long @Nullable [] shape) {
    long elements() {
        long elements = 1;
        for (long dimension : requireNonNull(shape)) {
            elements *= dimension;
        }
        return elements;
    }

    Spec shapeless() {
        return new Spec(type, device, null);
    }

    @Override
    public String toString() {
        return Texts.lower(type) + (shape == null ? "" : Texts.list(shape)) + " " + Texts.lower(device);
    }
}
