package dev.lungo.cpu;

import dev.lungo.cpu.program.CpuProgram;
import dev.lungo.cpu.x86.CpuFeatures;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.ProgramOptions;
import dev.lungo.graph.ir.Network;
import dev.lungo.runtime.executor.WorkerPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Runs networks on the CPU, with the fastest kernels that it and the operating system allow. */
public final class CpuBackend implements Backend {
    /** A slower path announces itself once, not with every model. */
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    public CpuBackend() {}

    @Override
    public String device() {
        return "cpu";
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
        return CpuProgram.compile(network, options, isa.open(), isa.label(), threads);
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
