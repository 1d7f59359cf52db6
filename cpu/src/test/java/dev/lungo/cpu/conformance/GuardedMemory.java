package dev.lungo.cpu.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.lungo.cpu.interpreter.AddressSpace;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.RowFormat;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Buffers of exact sizes between guard bytes. Guards and fresh buffers are NaN in every float type. */
final class GuardedMemory implements SegmentAllocator, AutoCloseable {
    static final byte POISON = -1;

    /** A whole page and more, so that even a store that is a row too far lands in a guard. */
    private static final int GUARD_BYTES = 4096 + 64;

    private static final MemorySegment INTACT =
            MemorySegment.ofArray(new byte[GUARD_BYTES]).fill(POISON);

    private record Guarded(String name, MemorySegment whole) {}

    private record Input(String name, MemorySegment buffer, MemorySegment original) {}

    /** Where interpreted code may go: the buffers, to the byte. */
    final AddressSpace allowed = new AddressSpace();

    private final List<Guarded> buffers = new ArrayList<>();
    private final List<Input> inputs = new ArrayList<>();
    private Arena arena = Arena.ofConfined();
    private MemorySegment latestWeights = MemorySegment.NULL;

    /** Memory that kernels may read and write, full of NaN. */
    MemorySegment buffer(String name, long bytes) {
        MemorySegment buffer = guarded(name, bytes);
        allowed.allowWrite(buffer);
        return buffer;
    }

    private MemorySegment guarded(String name, long bytes) {
        MemorySegment whole = arena.allocate(bytes + 2 * GUARD_BYTES, 64).fill(POISON);
        buffers.add(new Guarded(name, whole));
        // Without the arena's scope, so that a pool's threads may use it.
        return Raw.ALL.asSlice(whole.address() + GUARD_BYTES, bytes);
    }

    /** Zeroed, as a matrix expects it. */
    @Override
    public MemorySegment allocate(long byteSize, long byteAlignment) {
        latestWeights = guarded("weights", byteSize).fill((byte) 0);
        allowed.allowRead(latestWeights);
        return latestWeights;
    }

    /** Only while they are loaded may kernels write the weights that were allocated last. */
    void loadWeights(Runnable loader) {
        allowed.revoke(latestWeights);
        allowed.allowWrite(latestWeights);
        loader.run();
        allowed.revoke(latestWeights);
        allowed.allowRead(latestWeights);
    }

    /** The address of memory that kernels may only read, which is NaN wherever {@code writer} leaves it alone. */
    long input(String name, long bytes, Consumer<MemorySegment> writer) {
        MemorySegment buffer = guarded(name, bytes);
        allowed.allowRead(buffer);
        writer.accept(buffer);
        inputs.add(new Input(name, buffer, MemorySegment.ofArray(buffer.toArray(JAVA_BYTE))));
        return buffer.address();
    }

    /** Exactly these floats. */
    long input(String name, float[] values) {
        return input(name, 4L * values.length, buffer -> buffer.copyFrom(MemorySegment.ofArray(values)));
    }

    /** F32 rows with NaN in their padding. */
    long input(String name, float[][] rows) {
        long strideBytes = RowFormat.F32.strideBytes(rows[0].length);
        return input(name, rows.length * strideBytes, buffer -> {
            for (int row = 0; row < rows.length; row++) {
                MemorySegment.copy(rows[row], 0, buffer, JAVA_FLOAT, row * strideBytes, rows[row].length);
            }
        });
    }

    /** The F32 rows in a buffer, without their padding. */
    static float[][] rows(MemorySegment buffer, int width) {
        long strideBytes = RowFormat.F32.strideBytes(width);
        return LongStream.range(0, buffer.byteSize() / strideBytes)
                .mapToObj(row -> buffer.asSlice(row * strideBytes, 4L * width).toArray(JAVA_FLOAT))
                .toArray(float[][]::new);
    }

    /** Fails if a guard or an input has changed. */
    void verify() {
        for (Guarded buffer : buffers) {
            for (long offset : new long[] {0, buffer.whole().byteSize() - GUARD_BYTES}) {
                long changed = buffer.whole().asSlice(offset, GUARD_BYTES).mismatch(INTACT);
                if (changed >= 0) {
                    fail(
                            "Byte %d of the %d bytes of %s was written.",
                            offset + changed - GUARD_BYTES, buffer.whole().byteSize() - 2 * GUARD_BYTES, buffer.name());
                }
            }
        }
        for (Input input : inputs) {
            assertThat(input.buffer().mismatch(input.original()))
                    .as("the first changed byte of %s", input.name())
                    .isEqualTo(-1);
        }
    }

    /** Frees every buffer. */
    void reset() {
        close();
        arena = Arena.ofConfined();
    }

    @Override
    public void close() {
        buffers.forEach(buffer -> allowed.revoke(buffer.whole()));
        buffers.clear();
        inputs.clear();
        arena.close();
    }
}
