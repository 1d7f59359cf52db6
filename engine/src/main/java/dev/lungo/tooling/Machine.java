package dev.lungo.tooling;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.lungo.LoadOptions;
import dev.lungo.engine.Backends;
import dev.lungo.engine.Failures;
import dev.lungo.engine.Home;
import dev.lungo.engine.MemoryBudget;
import dev.lungo.graph.backend.Backend;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What this machine offers. */
public final class Machine {
    private Machine() {}

    /** Topics and findings, in reading order. */
    public static Map<String, String> survey() {
        Map<String, String> survey = new LinkedHashMap<>();
        survey.put("Java", System.getProperty("java.vm.name") + " " + Runtime.version());
        survey.put("Compiler", compiler());
        survey.put("System", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        survey.put("Memory", String.format(Locale.ROOT, "%,d MB", MemoryBudget.hostBytes() >> 20));
        List<Backend> backends = Backends.all();
        survey.put("Devices", backends.stream().map(Backend::device).collect(Collectors.joining(", ")));
        backends.forEach(backend -> survey.putAll(backend.survey()));
        return survey;
    }

    /** @throws dev.lungo.LungoException if the options' device cannot be used here, with the reason */
    public static void requireDevice(LoadOptions options) {
        Backends.usable(options.device());
    }

    /** @param gigaOperations a second, for each kind of arithmetic */
    public record Limits(double gigabytesPerSecond, Map<String, Double> gigaOperations) {}

    /** Measures the device that a trace describes in this way, if this machine has one like it. */
    public static Optional<Limits> measureLimits(Map<String, ?> traced) {
        return Failures.translate(() -> Backends.all().stream()
                .flatMap(backend -> backend.measureLimits(traced).stream())
                .findFirst()
                .map(limits -> new Limits(limits.gigabytesPerSecond(), limits.gigaOperations())));
    }

    private static String compiler() {
        String effect = ": generated kernels keep their speed, but the Vector API and all Java code are slow";
        if (ManagementFactory.getCompilationMXBean() == null) {
            return "none, because of -Xint" + effect;
        }
        try {
            HotSpotDiagnosticMXBean hotSpot = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            String level = hotSpot.getVMOption("TieredStopAtLevel").getValue();
            if (!level.equals("4")
                    && hotSpot.getVMOption("TieredCompilation").getValue().equals("true")) {
                return "not optimising, because of -XX:TieredStopAtLevel=" + level + effect;
            }
            boolean quickOnly =
                    hotSpot.getVMOption("CompilationMode").getValue().equals("quick-only")
                            || System.getProperty("java.vm.info", "").contains("emulated-client");
            return quickOnly ? "not optimising, because only the quick compiler is on" + effect : "optimising";
        } catch (IllegalArgumentException notHotSpot) {
            return "unknown";
        }
    }

    /** Where each job of several ranks has its folder. */
    public static Path flightRecorders() {
        return Home.flightRecorders();
    }
}
