package dev.lungo.runtime.profiler;

import java.util.Optional;

/** Brings the garbage collector's pauses and the JIT's compilations from the JDK's flight recorder, where there is one. */
final class JvmProfiler implements ChildProfiler {
    @Override
    public Optional<Participation> configure(CaptureContext capture) {
        if (!capture.request().categories().contains(Category.JVM)) {
            return Optional.empty();
        }
        if (ModuleLayer.boot().findModule("jdk.jfr").isEmpty()) {
            capture.log(
                    System.Logger.Level.INFO,
                    "This JVM lacks the module jdk.jfr, so the trace has no pauses or compilations.");
            return Optional.empty();
        }
        return Optional.of(JvmRecording.begin());
    }
}
