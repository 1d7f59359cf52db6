import org.jspecify.annotations.NullMarked;

/** Runs networks on an NVIDIA GPU, through its driver and kernels that NVRTC compiles. Exports nothing. */
@NullMarked
module dev.lungo.cuda {
    requires static org.jspecify;
    requires dev.lungo.graph;

    provides dev.lungo.graph.backend.Backend with
            dev.lungo.cuda.CudaBackend;
}
