package dev.lungo.cpu.interpreter;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lungo.cpu.x86.CpuInfo;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collection;
import java.util.List;

/** Machine code with one pointer argument, run by the processor itself: the interpreter's reference. */
final class NativeFunction implements AutoCloseable {
    private static final int READ_WRITE = 3;
    private static final int READ_EXECUTE = 5;
    private static final int PRIVATE_ANONYMOUS = 0x22;

    private static final class Calls {
        static final MethodHandle MMAP = libc(
                "mmap", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
        static final MethodHandle MPROTECT =
                libc("mprotect", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));
        static final MethodHandle MUNMAP = libc("munmap", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG));
        static final MethodHandle CODE = Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid(ADDRESS));

        private static MethodHandle libc(String name, FunctionDescriptor descriptor) {
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
        }
    }

    private final MemorySegment pages;

    NativeFunction(byte[] code) {
        long bytes = code.length;
        var mapped =
                (MemorySegment) invoke(Calls.MMAP, MemorySegment.NULL, bytes, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0L);
        assertThat(mapped.address()).as("mmap").isNotEqualTo(-1);
        pages = mapped.reinterpret(bytes).copyFrom(MemorySegment.ofArray(code));
        assertThat(invoke(Calls.MPROTECT, pages, bytes, READ_EXECUTE))
                .as("mprotect")
                .isEqualTo(0);
    }

    /** Takes the names of /proc/cpuinfo. */
    static boolean processorHas(Collection<String> flags) {
        return CpuInfo.flags().containsAll(flags);
    }

    static void assumeProcessorHas(String... flags) {
        assumeTrue(processorHas(List.of(flags)), "needs instruction set " + String.join(", ", flags));
    }

    void call(MemorySegment argument) {
        invoke(Calls.CODE, pages, argument);
    }

    @Override
    public void close() {
        assertThat(invoke(Calls.MUNMAP, pages, pages.byteSize())).as("munmap").isEqualTo(0);
    }

    private static Object invoke(MethodHandle handle, Object... arguments) {
        try {
            return handle.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new LinkageError("A native call failed", e);
        }
    }
}
