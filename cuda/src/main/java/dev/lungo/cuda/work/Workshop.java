package dev.lungo.cuda.work;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.graph.backend.StepLimits;

/**
 * What a program's plans are built from and run with. For one thread at a time.
 *
 * @param sameBits whether every plan must give the bits of our own unsplit kernels
 */
public record Workshop(
        Context context,
        GpuStream stream,
        Kernels kernels,
        LibrarySearch libraries,
        StepLimits limits,
        boolean sameBits) {
    /** The same for steps with more rows. */
    public Workshop withRows(int rows) {
        StepLimits wider =
                new StepLimits(Math.max(rows, limits.tokens()), limits.sequences(), limits.context(), limits.pages());
        return new Workshop(context, stream, kernels, libraries, wider, sameBits);
    }

    public Gpu gpu() {
        return context.gpu();
    }
}
