package dev.lungo.cuda.nvrtc;

import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcCompileProgram;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcCreateProgram;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcDestroyProgram;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcGetCUBIN;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcGetCUBINSize;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcGetErrorString;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcGetProgramLog;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcGetProgramLogSize;
import static dev.lungo.cuda.nvrtc.NvrtcFunction.nvrtcVersion;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.link.LibrarySearch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/** NVIDIA's run-time compiler. It needs no GPU, and any thread may use it. */
public final class Nvrtc {
    private static final String REMEDY = "Install NVRTC 13, for example with 'pip install nvidia-cuda-nvrtc==13.*'.";

    private final Library<NvrtcFunction> library;
    private final String version;

    /** @throws CudaException if it is missing, or of a version that Lungo does not know */
    public Nvrtc(LibrarySearch search) {
        library = search.open("libnvrtc.so." + Driver.MAJOR, "libnvrtc-builtins.so." + Driver.MAJOR, REMEDY);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment numbers = arena.allocate(JAVA_INT, 2);
            call(nvrtcVersion, numbers.address(), numbers.address() + 4);
            version = numbers.get(JAVA_INT, 0) + "." + numbers.get(JAVA_INT, 4);
            if (numbers.get(JAVA_INT, 0) != Driver.MAJOR) {
                throw new CudaException(
                        "%s is NVRTC %s, which Lungo does not know. %s".formatted(location(), version, REMEDY));
            }
        }
    }

    public String version() {
        return version;
    }

    public String location() {
        return library.location();
    }

    /** Its version and its file. */
    public String describe() {
        return version + ", " + location();
    }

    /** Machine code for a compute capability, such as 90. */
    public byte[] compile(KernelSource source, int architecture) {
        try (Arena arena = Arena.ofConfined()) {
            SequencedMap<String, String> headers = source.files();
            Map.Entry<String, String> main = requireNonNull(headers.pollFirstEntry());
            MemorySegment handle = arena.allocate(JAVA_LONG);
            call(
                    nvrtcCreateProgram,
                    handle.address(),
                    arena.allocateFrom(main.getValue()).address(),
                    arena.allocateFrom(main.getKey()).address(),
                    headers.size(),
                    strings(headers.values(), arena),
                    strings(headers.keySet(), arena));
            try {
                long program = handle.get(JAVA_LONG, 0);
                List<String> options = source.options(architecture);
                long status = library.call(nvrtcCompileProgram, program, options.size(), strings(options, arena));
                if (status != NvrtcHeader.NVRTC_SUCCESS) {
                    String log = read(nvrtcGetProgramLogSize, nvrtcGetProgramLog, program, arena)
                            .getString(0);
                    throw new CudaException("NVRTC %s cannot compile the kernel %s for sm_%d (%s): %s"
                            .formatted(version, source.name(), architecture, describe(status), log.strip()));
                }
                return read(nvrtcGetCUBINSize, nvrtcGetCUBIN, program, arena).toArray(JAVA_BYTE);
            } finally {
                call(nvrtcDestroyProgram, handle.address());
            }
        }
    }

    private MemorySegment read(NvrtcFunction sizeOf, NvrtcFunction contentOf, long program, Arena arena) {
        MemorySegment size = arena.allocate(JAVA_LONG);
        call(sizeOf, program, size.address());
        MemorySegment content = arena.allocate(Math.max(1, size.get(JAVA_LONG, 0)));
        call(contentOf, program, content.address());
        return content;
    }

    private static long strings(Collection<String> texts, Arena arena) {
        long[] addresses = texts.stream()
                .mapToLong(text -> arena.allocateFrom(text).address())
                .toArray();
        return arena.allocateFrom(JAVA_LONG, addresses).address();
    }

    private void call(NvrtcFunction function, long... arguments) {
        long status = library.call(function, arguments);
        if (status != NvrtcHeader.NVRTC_SUCCESS) {
            throw new CudaException("%s failed with %s.".formatted(function, describe(status)));
        }
    }

    private String describe(long status) {
        return Library.text(library.call(nvrtcGetErrorString, status));
    }
}
