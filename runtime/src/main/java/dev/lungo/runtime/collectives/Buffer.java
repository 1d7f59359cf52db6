package dev.lungo.runtime.collectives;

import java.lang.foreign.MemorySegment;

/** A dense tensor that a call reads or writes. The caller leaves its memory alone until the call's work has ended. */
public final class Buffer {
    /** The kind of memory. Threads and MPI move only the CPU's. More may be added. */
    public enum Device {
        // Flight recorders store these by position and their dumps by name: rename none, and add new ones last.
        CPU,
        CUDA
    }

    private static final int MAX_DIMENSIONS = 16;
    private static final Thread OTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

    final MemorySegment memory;
    final Spec spec;

    private Buffer(MemorySegment memory, Spec spec) {
        this.memory = memory;
        this.spec = spec;
    }

    /**
     * The start of {@code memory}, which may be an array's.
     *
     * @throws IllegalArgumentException if it is too short, or of a confined arena: any thread may move the data
     */
    public static Buffer of(MemorySegment memory, DataType type, long... shape) {
        double bytes = type.bytes();
        for (long dimension : shape) {
            bytes *= dimension < 0 ? Double.NaN : dimension;
        }
        if (shape.length > MAX_DIMENSIONS || !(bytes <= memory.byteSize())) {
            throw new IllegalArgumentException(
                    "%s%s must have up to %d dimensions, none negative, and fit its %,d bytes."
                            .formatted(Texts.lower(type), Texts.list(shape), MAX_DIMENSIONS, memory.byteSize()));
        } else if (!memory.isAccessibleBy(OTHER_THREAD)) {
            throw new IllegalArgumentException(
                    "A buffer cannot lie in a confined arena. Use a shared or automatic one.");
        }
        return new Buffer(memory.asSlice(0, (long) bytes), new Spec(type, Device.CPU, shape.clone()));
    }

    public static Buffer of(float... values) {
        return of(MemorySegment.ofArray(values), DataType.FLOAT32, values.length);
    }

    public static Buffer of(int... values) {
        return of(MemorySegment.ofArray(values), DataType.INT32, values.length);
    }

    /** The same memory, declared to be another device's. */
    public Buffer on(Device device) {
        return new Buffer(memory, new Spec(spec.type(), device, spec.shape()));
    }

    public MemorySegment memory() {
        return memory;
    }

    @Override
    public String toString() {
        return spec.toString();
    }
}
