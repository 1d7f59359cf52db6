package dev.lungo.cpu.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The few C library calls that the back end needs. The mapping calls and their constants are Linux's. */
public final class Libc {
    public static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");

    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    private static final int PROT_EXEC = 4;
    private static final int MAP_PRIVATE = 2;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MAP_NORESERVE = 0x4000;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_NOHUGEPAGE = 15;

    /**
     * Every call here takes at most six integers or pointers, and on all 64-bit systems a function ignores those that it
     * does not declare. One handle for all of them saves linking five more at start-up.
     */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private Libc() {}

    /**
     * Zeroed memory, or 0 if the system refuses. It takes no RAM until it is touched, but Windows counts all of it
     * against its commit limit.
     */
    public static long reserve(long bytes) {
        if (!LINUX) {
            return call("calloc", bytes, 1, 0, 0, 0);
        }
        long address = call("mmap", 0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
        return address == -1 ? 0 : address;
    }

    public static void release(long address, long bytes) {
        call(LINUX ? "munmap" : "free", address, bytes, 0, 0, 0);
    }

    /** Said either way, because systems differ in their default. It is only advice, so a refusal is ignored. */
    static void adviseHugePages(long address, long bytes, boolean wanted) {
        if (LINUX) {
            call("madvise", address, bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE, 0, 0);
        }
    }

    /** Swaps write permission for execute permission, and says whether the system allowed it. */
    public static boolean makeExecutable(long address, long bytes) {
        return LINUX && (int) call("mprotect", address, bytes, PROT_READ | PROT_EXEC, 0, 0) == 0;
    }

    private static long call(String name, long a, long b, long c, long d, long e) {
        MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow(name);
        try {
            return (long) CALL.invokeExact(function, a, b, c, d, e, 0L);
        } catch (Throwable t) {
            throw new IllegalStateException("Calling " + name + " failed.", t);
        }
    }
}
