package dev.lungo.cuda;

import dev.lungo.cuda.cublas.CublasLt;
import dev.lungo.cuda.cudnn.Cudnn;
import dev.lungo.cuda.cupti.Cupti;
import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.Driver;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.driver.PlatformThread;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.nccl.Nccl;
import dev.lungo.cuda.nvrtc.Nvrtc;
import dev.lungo.cuda.program.CudaProgram;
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
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Runs networks on an NVIDIA GPU. Making one opens no library. */
public final class CudaBackend implements Backend {
    /** Raise this when a kernel's speed, or the meaning of a plan's tag or key, changes. Stored plans are then timed again. */
    private static final String KERNEL_VERSION = "1";

    private final Supplier<LibrarySearch> libraries;
    /** Empty for the first, or for a rank its own. */
    private final OptionalInt number;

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
        LibrarySearch search = libraries.get();
        Map<String, String> survey = new LinkedHashMap<>();
        survey.put("CUDA", finding(() -> {
            platform();
            return "available with --device cuda, but this back end has not yet been run on a GPU";
        }));
        Map<String, String> gpus = new LinkedHashMap<>();
        survey.put("  Driver", finding(() -> {
            Driver driver = new Driver(search);
            for (int i = 0; i < driver.gpuCount(); i++) {
                Gpu gpu = Gpu.of(driver, i);
                gpus.put(
                        "  cuda:" + i,
                        String.format(
                                Locale.ROOT,
                                "%s, compute capability %s, %,d MB",
                                gpu.name(),
                                gpu.capability(),
                                gpu.memoryBytes() >> 20));
            }
            return "CUDA " + driver.version();
        }));
        if (gpus.isEmpty()) {
            // Without a GPU, the libraries are of no interest.
            return Map.of("CUDA", survey.get("CUDA"));
        }
        survey.putAll(gpus);
        survey.put("  NVRTC", finding(() -> {
            Nvrtc nvrtc = new Nvrtc(search);
            return nvrtc.version() + ", " + nvrtc.location();
        }));
        survey.put("  cuBLASLt", finding(() -> CublasLt.describe(search)));
        survey.put("  cuDNN", finding(() -> Cudnn.describe(search)));
        survey.put("  CUPTI", finding(() -> new Cupti(search).describe()));
        survey.put("  NCCL", finding(() -> new Nccl(search).describe()));
        return survey;
    }

    @Override
    public OptionalLong freeMemoryBytes() {
        CudaProgram.Platform platform = platform();
        return PlatformThread.call(() -> {
            try (GpuUse _ = GpuUse.begin();
                    Context context = new Context(platform.driver(), platform.gpu())) {
                context.enter();
                return OptionalLong.of(context.freeBytes());
            }
        });
    }

    @Override
    public Machine machine(int threads) {
        return machine(platform());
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
        CudaProgram.Platform platform = platform();
        PlanOptions planOptions =
                PlanOptions.defaults().withMode(options.planMode()).withDeterministic(options.sameBits());
        PlanStore store = options.planStore();
        Plans plans = store == null ? Plans.inMemory(planOptions) : Plans.open(store, machine(platform), planOptions);
        return PlatformThread.call(() -> CudaProgram.compile(network, options, platform, plans));
    }

    private CudaProgram.Platform platform() {
        LibrarySearch search = libraries.get();
        Driver driver = new Driver(search);
        Gpu gpu = Gpu.of(driver, number.orElse(0));
        gpu.requireSupported();
        return new CudaProgram.Platform(driver, gpu, new Nvrtc(search), search);
    }

    private static Machine machine(CudaProgram.Platform platform) {
        // A library's plans were checked with one build of it, and their tags may mean others in the next.
        String versions = "CUDA %s, NVRTC %s, cuBLASLt %x, cuDNN %x"
                .formatted(
                        platform.driver().version(),
                        platform.nvrtc().version(),
                        platform.libraries().fingerprint(CublasLt.SONAME),
                        platform.libraries().fingerprint(Cudnn.SONAME));
        return new Machine(
                platform.gpu().name(),
                0,
                1,
                Release.version(),
                KERNEL_VERSION,
                Runtime.version().feature(),
                versions);
    }

    private static String finding(Supplier<String> probe) {
        try {
            return probe.get();
        } catch (CudaException e) {
            return "no: " + e.getMessage();
        }
    }
}
