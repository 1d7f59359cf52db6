package dev.lungo.cpu.vector;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;

/** What this JVM's compilers will make of vector code. */
final class Jit {
    /** Without the instruction, fma is emulated 100 times slower than multiplying and adding. */
    static final boolean HAS_FMA = flag("UseFMA", "false").equals("true");

    private static final AtomicBoolean CHECKED = new AtomicBoolean();

    private Jit() {}

    static void warnOnceIfUnoptimised() {
        if (CHECKED.getAndSet(true)) {
            return;
        }
        String level = flag("TieredStopAtLevel", "4");
        if (flag("UseCompiler", "true").equals("false")) {
            warn(level.equals("0") ? "-XX:TieredStopAtLevel=0 or -Xint" : "-Xint");
        } else if (!level.equals("4") && flag("TieredCompilation", "true").equals("true")) {
            warn("-XX:TieredStopAtLevel=" + level);
        } else if (flag("CompilationMode", "default").equals("quick-only")) {
            warn("-XX:CompilationMode=quick-only");
        } else if (System.getProperty("java.vm.info", "").contains("emulated-client")) {
            warn("-XX:+NeverActAsServerClassMachine");
        }
    }

    private static void warn(String flag) {
        System.getLogger("dev.lungo.cpu")
                .log(
                        System.Logger.Level.WARNING,
                        "The Vector API kernels are very slow, because " + flag
                                + " switches off the optimising compiler. Start the JVM without that flag"
                                + " (for spring-boot:run, set optimizedLaunch to false).");
    }

    private static String flag(String name, String unknown) {
        if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
            return unknown;
        }
        try {
            HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            return vm == null ? unknown : vm.getVMOption(name).getValue();
        } catch (IllegalArgumentException notHotSpot) {
            return unknown;
        }
    }
}
