package dev.lungo.cuda.nvrtc;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Kernel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A program's kernels, each compiled or read from the disk when it is first wanted. For one thread at a time. */
public final class Kernels implements AutoCloseable {
    private final Context context;
    private final Nvrtc nvrtc;
    private final DiskCache cache;
    private final Map<KernelSource, Kernel> loaded = new HashMap<>();

    public Kernels(Context context, Nvrtc nvrtc, DiskCache cache) {
        this.context = context;
        this.nvrtc = nvrtc;
        this.cache = cache;
    }

    /** Not during a capture, unless it has been asked for before. */
    public Kernel get(KernelSource source) {
        return loaded.computeIfAbsent(
                source, _ -> new Kernel(context, cubin(source), source.name(), source.threads(), source.sharedBytes()));
    }

    private byte[] cubin(KernelSource source) {
        int architecture = context.gpu().architecture();
        String key = List.of(nvrtc.location(), nvrtc.version(), source.options(architecture), source.files())
                .toString();
        byte[] cubin = cache.read(source.name(), key);
        if (cubin == null) {
            cubin = nvrtc.compile(source, architecture);
            cache.write(source.name(), key, cubin);
        }
        return cubin;
    }

    @Override
    public void close() {
        loaded.values().forEach(Kernel::close);
    }
}
