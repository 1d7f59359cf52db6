package dev.lungo.graph.plugin;

import java.util.List;

/** A tensor's format and shape. A scalar has no axes. */
public record Descriptor(Format format, List<Long> shape) {
    public Descriptor {
        shape = List.copyOf(shape);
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
}
