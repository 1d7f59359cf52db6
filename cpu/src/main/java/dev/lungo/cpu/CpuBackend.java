package dev.lungo.cpu;

import dev.lungo.cpu.generated.LimitMeter;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.panel.PanelLayouts;
import dev.lungo.cpu.program.CpuProgram;
import dev.lungo.cpu.x86.CpuFeatures;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Limits;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.backend.Release;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.Weight;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.plans.Machine;
import dev.lungo.runtime.plans.PlanOptions;
import dev.lungo.runtime.plans.PlanStore;
import dev.lungo.runtime.plans.Plans;
import dev.lungo.runtime.recording.Recorder;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Runs networks on the CPU, with the fastest kernels that it and the operating system allow. */
public final class CpuBackend implements Backend {
    /** A slower path announces itself once, not with every model. */
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    /** Raise this when a kernel's speed, or the meaning of a plan's tag or key, changes. Stored plans are then timed again. */
    private static final String KERNEL_VERSION = "5";

    public CpuBackend() {}

    @Override
    public String device() {
        return "cpu";
    }

    @Override
    public boolean hasRings() {
        return true;
    }

    @Override
    public Map<String, String> survey() {
        CpuFeatures cpu = CpuFeatures.here();
        Map<String, String> survey = new LinkedHashMap<>();
        survey.put("CPU", cpu.model());
        if (!cpu.features().isEmpty()) {
            survey.put("Extensions", cpu.features().stream().map(Enum::name).collect(Collectors.joining(" ")));
        }
        survey.put("Threads", Integer.toString(WorkerPool.defaultThreads()));
        Isa best = Isa.choose(null);
        survey.put("Kernels", best.label());
        for (Isa isa : Isa.values()) {
            String obstacle = isa.obstacle();
            survey.put(
                    "  " + isa.label(),
                    obstacle != null ? "no: " + obstacle : isa == best ? "will be used" : "available");
        }
        survey.put("Huge pages", hugePages());
        return survey;
    }

    @Override
    public Program compile(Network network, ProgramOptions options) {
        Isa isa = Isa.choose(options.isa());
        if (isa == Isa.SCALAR && options.isa() == null) {
            warn("Using scalar kernels, which are very slow: add --add-modules jdk.incubator.vector for faster ones.");
        }
        int available = WorkerPool.defaultThreads();
        int threads = options.threads() == 0 ? available : options.threads();
        if (threads > available) {
            warn("%d threads were asked for, but only %d can run at once here. Fewer would be faster."
                    .formatted(threads, available));
        }
        PlanOptions planOptions = PlanOptions.defaults().withMode(options.planMode());
        PlanStore store = options.planStore();
        Plans plans = store == null ? Plans.inMemory(planOptions) : Plans.open(store, machine(threads), planOptions);
        Recorder.GLOBAL.describePool(
                Map.of("name", CpuFeatures.here().model(), "threads", threads, "kernels", isa.label()));
        return CpuProgram.compile(network, options, isa.open(), isa.label(), plans, threads);
    }

    @Override
    public long weightBytes(Network network) {
        long bytes = 0;
        for (Weight weight : network.weights()) {
            PanelLayout layout = PanelLayouts.of(weight.type());
            bytes += (long) weight.rows() * Math.ceilDiv(weight.columns(), layout.inputs()) * layout.rowBytes();
        }
        return bytes;
    }

    @Override
    public void requireUsable() {
        // Otherwise a class's initialiser would be the first to be denied.
        var _ = MemorySegment.NULL.reinterpret(0);
    }

    @Override
    public Machine machine(int threads) {
        Set<CpuFeatures.Feature> features = CpuFeatures.here().features();
        int bits = features.contains(CpuFeatures.Feature.AVX512F)
                ? 512
                : features.contains(CpuFeatures.Feature.AVX2) ? 256 : 128;
        return Machine.cpu(
                CpuFeatures.here().model(),
                bits,
                threads == 0 ? WorkerPool.defaultThreads() : threads,
                Release.version(),
                KERNEL_VERSION);
    }

    @Override
    public Optional<Limits> measureLimits(Map<String, ?> traced) {
        if (!CpuFeatures.here().model().equals(traced.get("name"))
                || !(traced.get("threads") instanceof Number threads)
                || threads.longValue() < 1
                || threads.longValue() > Runtime.getRuntime().availableProcessors()) {
            return Optional.empty();
        }
        try (WorkerPool pool = new WorkerPool(threads.intValue())) {
            return Optional.of(LimitMeter.measure(Isa.choose(null).target(), pool));
        }
    }

    private static String hugePages() {
        try {
            String setting = Files.readString(Path.of("/sys/kernel/mm/transparent_hugepage/enabled"));
            return setting.contains("[never]") ? "switched off, which slows decoding a little" : "used for weights";
        } catch (IOException absent) {
            return "not offered by this system";
        }
    }

    private static void warn(String message) {
        if (WARNED.add(message)) {
            System.getLogger("dev.lungo.cpu").log(System.Logger.Level.WARNING, message);
        }
    }
}
