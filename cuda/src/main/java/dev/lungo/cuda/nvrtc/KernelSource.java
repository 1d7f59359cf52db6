package dev.lungo.cuda.nvrtc;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * One variant of a kernel. The resource {@code name.cu} holds one entry point of that name, and the macros choose the
 * variant. It can include only our own headers: NVRTC has no others.
 *
 * @param threads of a block, which the source sees as {@code THREADS}
 * @param sharedBytes of dynamic shared memory
 */
public record KernelSource(String name, int threads, int sharedBytes, SortedMap<String, String> macros) {
    private static final Pattern INCLUDE = Pattern.compile("^#include \"(.+)\"", Pattern.MULTILINE);

    public static KernelSource of(String name, int threads) {
        return new KernelSource(name, threads, 0, new TreeMap<>()).with("THREADS", threads);
    }

    public KernelSource with(String macro, Object value) {
        return with(Map.of(macro, value));
    }

    public KernelSource with(Map<String, ?> more) {
        SortedMap<String, String> all = new TreeMap<>(macros);
        more.forEach((macro, value) -> all.put(macro, String.valueOf(value)));
        return new KernelSource(name, threads, sharedBytes, Collections.unmodifiableSortedMap(all));
    }

    public KernelSource withShared(int bytes) {
        return new KernelSource(name, threads, bytes, macros).with("SHARED_BYTES", bytes);
    }

    List<String> options(int architecture) {
        // A contraction that the compiler chose could differ between two variants, and so change their bits.
        List<String> options =
                new ArrayList<>(List.of("--gpu-architecture=sm_" + architecture, "--std=c++17", "--fmad=false"));
        macros.forEach((macro, value) -> options.add("-D" + macro + "=" + value));
        return options;
    }

    /** Texts by their names: first the kernel's own, then every header that it reaches. */
    SequencedMap<String, String> files() {
        SequencedMap<String, String> files = new LinkedHashMap<>();
        collect(name + ".cu", files);
        return files;
    }

    private static void collect(String file, Map<String, String> files) {
        try (InputStream bytes =
                requireNonNull(KernelSource.class.getResourceAsStream("/dev/lungo/cuda/kernels/" + file), file)) {
            String text = new String(bytes.readAllBytes(), StandardCharsets.UTF_8);
            if (files.putIfAbsent(file, text) == null) {
                INCLUDE.matcher(text).results().forEach(include -> collect(include.group(1), files));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
