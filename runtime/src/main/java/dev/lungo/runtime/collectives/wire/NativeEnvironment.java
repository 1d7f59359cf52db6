package dev.lungo.runtime.collectives.wire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.Map;

/** The environment as native libraries read it. Set it before loading them. */
public final class NativeEnvironment {
    private static final Map<String, String> NO_SIGNAL_HANDLERS = Map.of(
            "UCX_ERROR_SIGNALS",
            "",
            "UCX_DEBUG_SIGNO",
            "0",
            "OMPI_MCA_opal_signal",
            "",
            "IPATH_NO_BACKTRACE",
            "1",
            "HFI_NO_BACKTRACE",
            "1");

    private NativeEnvironment() {}

    /** The JVM needs SIGSEGV for its null checks, and network libraries would take it over while they load. */
    public static void keepSignalsForTheJvm() {
        NO_SIGNAL_HANDLERS.forEach(NativeEnvironment::set);
    }

    /** Unless the user has set it. */
    public static void setDefault(String name, String value) {
        if (System.getenv(name) == null) {
            set(name, value);
        }
    }

    private static void set(String name, String value) {
        Linker linker = Linker.nativeLinker();
        MethodHandle setenv = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("setenv"),
                FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT));
        try (Arena arena = Arena.ofConfined()) {
            var _ = (int) setenv.invokeExact(arena.allocateFrom(name), arena.allocateFrom(value), 1);
        } catch (Throwable e) {
            throw new IllegalStateException("The environment variable " + name + " cannot be set.", e);
        }
    }
}
