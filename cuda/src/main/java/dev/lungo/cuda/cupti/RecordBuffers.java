package dev.lungo.cuda.cupti;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.runtime.profiler.CaptureContext;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The memory that CUPTI writes into. It asks and gives back on any thread, its own included, and nothing may throw there. */
final class RecordBuffers {
    private static final int BYTES = 4 << 20;

    private record Buffer(Arena arena, MemorySegment memory, CaptureContext payer) {}

    private record Filled(Buffer buffer, long bytes) {}

    private final Map<Long, Buffer> lent = new ConcurrentHashMap<>();
    private final Queue<Filled> filled = new ConcurrentLinkedQueue<>();
    private volatile @Nullable CaptureContext capture;

    final long requestCallback = upcall("lend", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG));
    final long completionCallback =
            upcall("takeBack", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    /** Buffers count against this capture's cap. Without one, CUPTI gets none. */
    void chargeTo(@Nullable CaptureContext payer) {
        capture = payer;
    }

    /** Frees the buffers that have come back, after the reader has seen them. Gives the bytes that stay reserved. */
    long drain(Consumer<MemorySegment> reader) {
        long kept = 0;
        for (Filled next; (next = filled.poll()) != null; ) {
            try (Arena _ = next.buffer.arena) {
                next.buffer.payer.release(BYTES - next.bytes);
                kept += next.bytes;
                reader.accept(next.buffer.memory.asSlice(0, next.bytes));
            }
        }
        return kept;
    }

    @SuppressWarnings("unused") // CUPTI calls it.
    private void lend(long addressOut, long sizeOut, long mostRecordsOut) {
        long address = 0;
        try {
            CaptureContext payer = capture;
            if (payer != null && payer.reserve(BYTES)) {
                Arena arena = Arena.ofShared();
                MemorySegment memory = arena.allocate(BYTES, Long.BYTES);
                lent.put(memory.address(), new Buffer(arena, memory, payer));
                address = memory.address();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            // Without a buffer, CUPTI drops records.
        }
        put(addressOut, address);
        put(sizeOut, address == 0 ? 0 : BYTES);
        put(mostRecordsOut, 0);
    }

    @SuppressWarnings("unused") // CUPTI calls it.
    private void takeBack(long context, int stream, long address, long size, long usedBytes) {
        try {
            Buffer buffer = lent.remove(address);
            if (buffer != null) {
                filled.add(new Filled(buffer, usedBytes));
            }
        } catch (OutOfMemoryError e) {
            // Its records are lost, where throwing would end the JVM.
        }
    }

    private static void put(long address, long value) {
        MemorySegment.ofAddress(address).reinterpret(Long.BYTES).set(JAVA_LONG, 0, value);
    }

    /** Never freed, since CUPTI may call for as long as the process lives. */
    private long upcall(String method, FunctionDescriptor signature) {
        try {
            MethodHandle target = MethodHandles.lookup().bind(this, method, signature.toMethodType());
            return Linker.nativeLinker()
                    .upcallStub(target, signature, Arena.global())
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(method, e);
        }
    }
}
