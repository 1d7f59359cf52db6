package dev.lungo.runtime.plans;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The validators of a section of the store. Device, vector width and threads say which section is this machine's; the
 * versions say whether its timings still hold. In the texts, runs of white space, control characters, semicolons and
 * square brackets become one space, and each is cut to 200 characters.
 */
public final class Machine {
    private final String device;
    private final int vectorBits;
    private final int threads;
    private final String lungoVersion;
    private final String kernelVersion;
    private final int javaVersion;
    private final String driver;

    /**
     * @param device the model of the CPU or GPU
     * @param vectorBits the width of the vectors in use; 0 for a GPU
     * @param threads the number of worker threads
     * @param lungoVersion the version of the program
     * @param kernelVersion the version of the kernel set: change it when a tag or a feature changes its meaning
     * @param javaVersion the major version of Java
     * @param driver the GPU driver's version; empty for a CPU
     */
    public Machine(
            String device,
            int vectorBits,
            int threads,
            String lungoVersion,
            String kernelVersion,
            int javaVersion,
            String driver) {
        this.device = Words.phrase(device);
        this.vectorBits = vectorBits;
        this.threads = threads;
        this.lungoVersion = Words.phrase(lungoVersion);
        this.kernelVersion = Words.phrase(kernelVersion);
        this.javaVersion = javaVersion;
        this.driver = Words.phrase(driver);
    }

    /** A CPU under the running version of Java. */
    public static Machine cpu(String model, int vectorBits, int threads, String lungoVersion, String kernelVersion) {
        return new Machine(
                model,
                vectorBits,
                threads,
                lungoVersion,
                kernelVersion,
                Runtime.version().feature(),
                "");
    }

    public String device() {
        return device;
    }

    public int vectorBits() {
        return vectorBits;
    }

    public int threads() {
        return threads;
    }

    public String lungoVersion() {
        return lungoVersion;
    }

    public String kernelVersion() {
        return kernelVersion;
    }

    public int javaVersion() {
        return javaVersion;
    }

    public String driver() {
        return driver;
    }

    /** Whether both use the same section of the store, whatever their versions. */
    public boolean sharesSectionWith(Machine other) {
        return device.equals(other.device) && vectorBits == other.vectorBits && threads == other.threads;
    }

    /** The validators that differ, each like {@code threads 8 (here 2)}. Empty if this one's timings hold there. */
    public List<String> differencesFrom(Machine here) {
        List<String> theirs = here.validators();
        List<String> ours = validators();
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < ours.size(); i++) {
            if (!ours.get(i).equals(theirs.get(i))) {
                differences.add(StoreFormat.VALIDATORS.get(i) + " " + shown(ours.get(i)) + " (here "
                        + shown(theirs.get(i)) + ")");
            }
        }
        return List.copyOf(differences);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Machine machine && validators().equals(machine.validators());
    }

    @Override
    public int hashCode() {
        return validators().hashCode();
    }

    @Override
    public String toString() {
        return "Machine" + validators();
    }

    /** In the order of {@link StoreFormat#VALIDATORS}. */
    List<String> validators() {
        return List.of(
                device,
                Integer.toString(vectorBits),
                Integer.toString(threads),
                lungoVersion,
                kernelVersion,
                Integer.toString(javaVersion),
                driver);
    }

    private static String shown(String validator) {
        return validator.isEmpty() ? "none" : validator;
    }
}
