package dev.lungo.runtime.collectives.wire;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;

/** The few calls of MPI that Lungo makes. None waits for another rank, but for the first and the last. */
final class MpiLibrary {
    private static final int THREAD_SERIALIZED = 2;
    private static final int TAG = 0;

    /** Every argument is an integer or an address, and surplus ones stay in registers or on the caller's stack. */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private final SymbolLookup library;
    private final MpiAbi abi;
    private final MemorySegment send;
    private final MemorySegment receive;
    private final MemorySegment probe;
    private final MemorySegment test;
    private final MemorySegment count;
    private final MemorySegment result = Arena.global().allocate(JAVA_LONG);
    private final MemorySegment request = Arena.global().allocate(JAVA_LONG);
    private final MemorySegment status = Arena.global().allocate(64, 8);

    /** @throws IllegalStateException if none of the libraries can be loaded */
    MpiLibrary(List<String> names) {
        NativeEnvironment.keepSignalsForTheJvm();
        library = open(names);
        abi = MpiAbi.of(library);
        send = library.findOrThrow("MPI_Isend");
        receive = library.findOrThrow("MPI_Irecv");
        probe = library.findOrThrow("MPI_Iprobe");
        test = library.findOrThrow("MPI_Test");
        count = library.findOrThrow("MPI_Get_count");
    }

    private static SymbolLookup open(List<String> names) {
        for (String name : names) {
            try {
                SymbolLookup library = SymbolLookup.libraryLookup(name, Arena.global());
                if (library.find("MPI_Init_thread").isPresent()) {
                    return library;
                }
            } catch (IllegalArgumentException absent) {
                // The next name may be there.
            }
        }
        throw new IllegalStateException(
                "No MPI library could be loaded as %s. Put its folder in LD_LIBRARY_PATH, or its path in LUNGO_MPI_LIBRARY."
                        .formatted(String.join(" or ", names)));
    }

    String name() {
        return abi.name();
    }

    void initialize() {
        callByName("MPI_Initialized", result.address(), 0, 0, 0);
        if (result.get(JAVA_INT, 0) != 0) {
            throw new IllegalStateException("Something else in this process already uses MPI.");
        }
        callByName("MPI_Init_thread", 0, 0, THREAD_SERIALIZED, result.address());
        if (result.get(JAVA_INT, 0) < THREAD_SERIALIZED) {
            throw new IllegalStateException("This build of " + name() + " cannot be called from several threads.");
        }
        callByName("MPI_Comm_set_errhandler", abi.world(), abi.errorsReturn(), 0, 0);
    }

    /** @param function MPI_Comm_rank or MPI_Comm_size */
    int askWorld(String function) {
        callByName(function, abi.world(), result.address(), 0, 0);
        return result.get(JAVA_INT, 0);
    }

    void finish() {
        callByName("MPI_Finalize", 0, 0, 0, 0);
    }

    /** Gives the request. */
    long beginSend(Packet packet, int peer) {
        return begin(send, packet, peer);
    }

    long beginReceive(Packet packet) {
        return begin(receive, packet, packet.source);
    }

    /** The source of a message that waits, or -1. */
    int probe() {
        check(call(probe, abi.anySource(), TAG, abi.world(), result.address(), status.address(), 0, 0));
        return result.get(JAVA_INT, 0) == 0 ? -1 : status.get(JAVA_INT, abi.sourceOffset());
    }

    /** The size of the message that was just probed. */
    int probedBytes() {
        check(call(count, status.address(), abi.bytes(), result.address(), 0, 0, 0, 0));
        return result.get(JAVA_INT, 0);
    }

    /** After true, the request is gone. */
    boolean isDone(long handle) {
        request.set(JAVA_LONG, 0, handle);
        check(call(test, request.address(), result.address(), status.address(), 0, 0, 0, 0));
        return result.get(JAVA_INT, 0) != 0;
    }

    private long begin(MemorySegment function, Packet packet, int peer) {
        check(call(
                function,
                packet.memory.address(),
                packet.bytes,
                abi.bytes(),
                peer,
                TAG,
                abi.world(),
                request.address()));
        return request.get(JAVA_LONG, 0);
    }

    private void callByName(String function, long a, long b, long c, long d) {
        check(call(library.findOrThrow(function), a, b, c, d, 0, 0, 0));
    }

    private void check(int code) {
        if (code != 0) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment text = arena.allocate(2048);
                call(library.findOrThrow("MPI_Error_string"), code, text.address(), result.address(), 0, 0, 0, 0);
                throw new IllegalStateException(name() + " reports: " + text.getString(0));
            }
        }
    }

    private static int call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        try {
            return (int) CALL.invokeExact(function, a, b, c, d, e, f, g);
        } catch (Throwable e1) {
            throw new IllegalStateException("A native call failed.", e1);
        }
    }
}
