package dev.lungo.models;

import dev.lungo.graph.weights.ElementType;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A tensor and its mapped bytes. */
record StoredTensor(TensorInfo info, MemorySegment data) {
    static void addAll(List<StoredTensor> tensors, Path file, Map<String, StoredTensor> byName) {
        for (StoredTensor tensor : tensors) {
            if (byName.put(tensor.name(), tensor) != null) {
                throw ModelFileException.damaged(file, "the model holds tensor " + tensor.name() + " twice");
            }
        }
    }

    /** @throws ArithmeticException if the count overflows */
    static long elements(long[] shape) {
        long elements = 1;
        for (long length : shape) {
            elements = Math.multiplyExact(elements, length);
        }
        return elements;
    }

    String name() {
        return info.name();
    }

    /** Null for a type that Lungo does not implement. Both formats spell the others as {@link ElementType} does. */
    @Nullable
    ElementType type() {
        for (ElementType type : ElementType.values()) {
            if (type.name().equals(info.type())) {
                return type;
            }
        }
        return null;
    }
}
