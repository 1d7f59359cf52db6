package dev.lungo.cuda;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.driver.PlatformThread;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.program.CudaProgram;
import dev.lungo.cuda.program.Platform;
import dev.lungo.cuda.weights.Matrix;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.Release;
import dev.lungo.graph.ir.Network;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs networks on an NVIDIA GPU. Making one opens no library. */
public final class CudaBackend implements Backend {
    /** Raise this when a kernel's speed, or the meaning of a plan's tag or key, changes. Stored plans are then timed again. */
    private static final String KERNEL_VERSION = "1";

    private final Supplier<LibrarySearch> libraries;
    /** Empty for the first, or for a rank its own. */
    private final OptionalInt number;

    private @Nullable Platform opened;

    public CudaBackend() {
        this(LibrarySearch::here, OptionalInt.empty());
    }

    public CudaBackend(LibrarySearch libraries) {
        this(() -> libraries, OptionalInt.empty());
    }

    private CudaBackend(Supplier<LibrarySearch> libraries, OptionalInt number) {
        this.libraries = libraries;
        this.number = number;
    }

    @Override
    public String device() {
        return "cuda";
    }

    @Override
    public Backend numbered(int index) {
        return new CudaBackend(libraries, OptionalInt.of(index));
    }

    /** A process that was given a number, or that its launcher shows one GPU, keeps that. Threads count on from it. */
    @Override
    public Backend forRank(int indexOnHost, boolean isProcess) {
        int count = new Driver(libraries.get()).gpuCount();
        if (isProcess && (number.isPresent() || count == 1)) {
            return this;
        }
        int index = number.orElse(0) + indexOnHost;
        if (index >= count) {
            throw new CudaException(
                    "Each rank needs a GPU of its own, but one would take cuda:%d, and NVIDIA's driver sees only %d. Lower cp or tp."
                            .formatted(index, count));
        }
        return numbered(index);
    }

    @Override
    public Map<String, String> survey() {
        return Survey.of(libraries, this::platform);
    }

    @Override
    public OptionalLong freeMemoryBytes() {
        Platform platform = platform();
        return PlatformThread.call(() -> {
            try (GpuUse _ = GpuUse.begin();
                    Context context = new Context(platform.driver(), platform.gpu())) {
                context.enter();
                return OptionalLong.of(context.freeBytes());
            }
        });
    }

    @Override
    public void requireUsable() {
        // Otherwise a class's initialiser would be the first to be denied.
        var _ = MemorySegment.NULL.reinterpret(0);
        var _ = platform();
    }

    @Override
    public Machine machine(int threads) {
        Platform platform = platform();
        return new Machine(
                platform.gpu().name(),
                0,
                1,
                Release.version(),
                KERNEL_VERSION,
                Runtime.version().feature(),
                platform.versions());
    }

    @Override
    public long weightBytes(Network network) {
        return network.weights().stream()
                .mapToLong(weight -> weight.rows() == 1 ? 4L * weight.columns() : Matrix.bytes(weight))
                .sum();
    }

    @Override
    public Program compile(Network network, ProgramOptions options) {
        if (options.isa() != null) {
            throw new IllegalArgumentException("isa chooses among the CPU's kernels. Leave it out to run on a GPU.");
        }
        Platform platform = platform();
        PlanOptions planOptions =
                PlanOptions.defaults().withMode(options.planMode()).withDeterministic(options.sameBits());
        PlanStore store = options.planStore();
        Plans plans = store == null ? Plans.inMemory(planOptions) : Plans.open(store, machine(0), planOptions);
        return PlatformThread.call(() -> CudaProgram.compile(network, options, platform, plans));
    }

    /** A load asks several times, and each opening searches the disk. */
    private synchronized Platform platform() {
        if (opened == null) {
            opened = Platform.open(libraries.get(), number.orElse(0));
        }
        return opened;
    }
}
