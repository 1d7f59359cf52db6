import org.jspecify.annotations.NullMarked;

/** The CPU back end: reference kernels, kernels generated for x86-64, and Vector API kernels for other CPUs. */
@NullMarked
module dev.lungo.cpu {
    requires static jdk.incubator.vector;
    requires static jdk.management;
    requires com.github.icedland.iced.x86;
    requires dev.lungo.graph;
    requires java.management;

    provides dev.lungo.graph.backend.Backend with
            dev.lungo.cpu.CpuBackend;
}
