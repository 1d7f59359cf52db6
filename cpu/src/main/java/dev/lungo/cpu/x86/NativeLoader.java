package dev.lungo.cpu.x86;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.lungo.cpu.memory.Libc;
import dev.lungo.cpu.memory.Raw;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/** Runs code on this CPU. Its pages are first writable and then executable, never both. */
public final class NativeLoader implements CodeLoader {
    /** Not a critical call: a long kernel would then hold up garbage collection. */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.ofVoid(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private final List<MemorySegment> mappings = new ArrayList<>();

    private record NativeKernel(MemorySegment entry) implements Kernel {
        @Override
        public void call(long a, long b, long c, long d, long e, long f, long g, long h) {
            try {
                CALL.invokeExact(entry, a, b, c, d, e, f, g, h);
            } catch (Throwable t) {
                throw new IllegalStateException("A generated kernel could not be called.", t);
            }
        }
    }

    @Override
    public synchronized Kernel load(MachineCode code) {
        long address = Libc.reserve(code.image().length);
        if (address == 0) {
            throw new IllegalStateException("the system refuses memory for generated code");
        }
        MemorySegment mapping = Raw.ALL.asSlice(address, code.image().length);
        mappings.add(mapping);
        mapping.copyFrom(MemorySegment.ofArray(code.image()));
        if (!Libc.makeExecutable(address, mapping.byteSize())) {
            throw new IllegalStateException("the system does not let this process run generated code");
        }
        return new NativeKernel(MemorySegment.ofAddress(address + code.entryOffset()));
    }

    @Override
    public synchronized void close() {
        mappings.forEach(mapping -> Libc.release(mapping.address(), mapping.byteSize()));
        mappings.clear();
    }
}
