package dev.lungo.graph.plugin;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tensor's format and shape. A scalar has no axes. */
public final class Descriptor {
    private final Format format;
    private final List<Long> shape;

    Descriptor(Format format, List<Long> shape) {
        this.format = format;
        this.shape = List.copyOf(shape);
    }

    public Format format() {
        return format;
    }

    public List<Long> shape() {
        return shape;
    }

    public long length(int axis) {
        return shape.get(axis);
    }

    public long rowStrideBytes() {
        long bytes = Math.multiplyExact(
                shape.isEmpty() ? 1 : shape.getLast(), format.type().bytes());
        return format.layout() == Format.Layout.LINEAR ? bytes : Math.multiplyExact(Math.ceilDiv(bytes, 64), 64);
    }

    public long bytes() {
        long bytes = rowStrideBytes();
        for (int axis = 0; axis < shape.size() - 1; axis++) {
            bytes = Math.multiplyExact(bytes, shape.get(axis));
        }
        return bytes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Descriptor that && format.equals(that.format) && shape.equals(that.shape);
    }

    @Override
    public int hashCode() {
        return Objects.hash(format, shape);
    }

    @Override
    public String toString() {
        return format + " " + shape;
    }
}
