package dev.lungo.cuda.link;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** An open library. Every argument and result travels as a long, and is narrowed to the function's own types. */
public final class Library<F extends NativeFunction> {
    private static final MemoryLayout BY_VALUE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(128, JAVA_BYTE));

    private final String location;
    private final SymbolLookup symbols;
    private final Map<F, MethodHandle> handles = new ConcurrentHashMap<>();

    Library(String location, SymbolLookup symbols) {
        this.location = location;
        this.symbols = symbols;
    }

    /** Its path, or its bare name if the system's loader found it. */
    public String location() {
        return location;
    }

    /** The function's result, which the caller must check. */
    public long call(F function, long... arguments) {
        MethodHandle handle = handles.get(function);
        if (handle == null) {
            handle = handles.computeIfAbsent(function, this::link);
        }
        try {
            return (long) handle.invokeExact(arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new CudaException(function.name() + " failed: " + e, e);
        }
    }

    /** Calls a function whose first parameter points to its answer, and gives that once {@code check} has seen the result. */
    public long query(F function, LongConsumer check, long... others) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(JAVA_LONG);
            long[] arguments = new long[others.length + 1];
            arguments[0] = answer.address();
            System.arraycopy(others, 0, arguments, 1, others.length);
            check.accept(call(function, arguments));
            return answer.get(JAVA_LONG, 0);
        }
    }

    /** A version as several libraries number it, such as 9.14.0 for 91400. */
    public static String dottedVersion(long number) {
        return number / 10_000 + "." + number / 100 % 100 + "." + number % 100;
    }

    /** The C string at an address that a function gave. */
    public static String text(long address) {
        return address == 0
                ? ""
                : MemorySegment.ofAddress(address)
                        .reinterpret(Integer.MAX_VALUE)
                        .getString(0);
    }

    private MethodHandle link(F function) {
        MemorySegment symbol = symbols.find(function.name())
                .orElseThrow(() -> new CudaException(
                        "%s has no function %s. Install a newer version.".formatted(location, function.name())));
        int count = function.parameters().length();
        MemoryLayout[] parameters =
                function.parameters().chars().mapToObj(Library::layout).toArray(MemoryLayout[]::new);
        MethodHandle exact = Linker.nativeLinker()
                .downcallHandle(symbol, FunctionDescriptor.of(layout(function.result()), parameters));
        for (int i = 0; i < count; i++) {
            if (parameters[i].equals(BY_VALUE)) {
                exact = MethodHandles.filterArguments(exact, i, structAt());
            }
        }
        MethodType longs = MethodType.methodType(long.class, Collections.nCopies(count, long.class));
        return MethodHandles.explicitCastArguments(exact, longs).asSpreader(long[].class, count);
    }

    private static MemoryLayout layout(int type) {
        return switch (type) {
            case 'i' -> JAVA_INT;
            case 'u' -> BY_VALUE;
            default -> JAVA_LONG;
        };
    }

    private static MethodHandle structAt() {
        try {
            return MethodHandles.lookup()
                    .findStatic(Library.class, "struct", MethodType.methodType(MemorySegment.class, long.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    @SuppressWarnings("unused") // Through structAt.
    private static MemorySegment struct(long address) {
        return MemorySegment.ofAddress(address).reinterpret(BY_VALUE.byteSize());
    }
}
