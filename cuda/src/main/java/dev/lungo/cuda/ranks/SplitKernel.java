package dev.lungo.cuda.ranks;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.driver.Kernel;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.nvrtc.Kernels;
import dev.lungo.graph.parallel.Segment;
import dev.lungo.graph.plugin.Invocation;

/** CpSplit for ids and outputs on a GPU: one launch for each segment, with nothing copied from the host. */
public final class SplitKernel implements Segment.Splitter {
    public static final KernelSource SOURCE = KernelSource.of("cp_split", 256);

    private final Kernel kernel;
    private final GpuStream stream;

    public SplitKernel(Kernels kernels, GpuStream stream) {
        kernel = kernels.get(SOURCE);
        this.stream = stream;
    }

    @Override
    public void split(Invocation call, Segment segment, int rank) {
        if (call.stream() != stream.lend()) {
            throw new IllegalArgumentException("It was made for another stream.");
        }
        long first = 4L * segment.start();
        stream.launch(
                kernel,
                new Grid(Math.max(segment.length(), segment.slots()) / SOURCE.threads() + 1, 1),
                call.input(0).address() + first,
                segment.length(),
                segment.slots(),
                segment.chunkTokens(),
                segment.offset(),
                segment.shareRows(),
                segment.ranks(),
                rank,
                call.output(0).address(),
                call.output(1).address(),
                call.output(2).address() + first);
    }
}
