package dev.lungo.cpu;

import dev.lungo.cpu.generated.GeneratedKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.reference.ReferenceKernels;
import dev.lungo.cpu.vector.VectorKernels;
import dev.lungo.cpu.x86.CpuFeatures;
import dev.lungo.cpu.x86.CpuFeatures.Feature;
import dev.lungo.cpu.x86.NativeLoader;
import dev.lungo.cpu.x86.Target;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kernel sets, fastest first. */
public enum Isa {
    /** With VNNI, and with BF16 too where the CPU has it. */
    AVX512,
    AVX512_BASE,
    AVX2,
    VECTOR,
    SCALAR;

    /** What {@code --isa} calls it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The named set, or for null the fastest that works here. */
    static Isa choose(@Nullable String label) {
        for (Isa isa : values()) {
            String obstacle = label == null || isa.label().equals(label) ? isa.obstacle() : "not asked for";
            if (obstacle == null) {
                return isa;
            }
            if (isa.label().equals(label)) {
                throw new IllegalArgumentException("The %s kernels cannot run here: %s.".formatted(label, obstacle));
            }
        }
        throw new IllegalArgumentException("Unknown instruction set '%s'. Use one of %s."
                .formatted(label, Stream.of(values()).map(Isa::label).collect(Collectors.joining(", "))));
    }

    /** Why this set cannot run here, or null if it can. */
    public @Nullable String obstacle() {
        return switch (this) {
            case AVX512 -> lacking(EnumSet.range(Feature.AVX2, Feature.AVX512_VNNI));
            case AVX512_BASE -> lacking(EnumSet.range(Feature.AVX2, Feature.AVX512VL));
            case AVX2 -> lacking(EnumSet.range(Feature.AVX2, Feature.F16C));
            case VECTOR ->
                ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent()
                        ? null
                        : "the JVM needs --add-modules jdk.incubator.vector";
            case SCALAR -> null;
        };
    }

    public Kernels open() {
        Target target = target();
        if (target != null) {
            return new GeneratedKernels(target, new NativeLoader());
        }
        return this == VECTOR ? new VectorKernels() : new ReferenceKernels();
    }

    /** Null for the sets that generate no code. */
    @Nullable
    Target target() {
        return switch (this) {
            case AVX512, AVX512_BASE -> {
                CpuFeatures cpu = CpuFeatures.here();
                boolean vnni = this == AVX512;
                yield new Target(true, vnni, vnni && cpu.features().contains(Feature.AVX512_BF16), cpu.zen4());
            }
            case AVX2 -> Target.AVX2;
            case VECTOR, SCALAR -> null;
        };
    }

    private static @Nullable String lacking(Set<Feature> needed) {
        CpuFeatures cpu = CpuFeatures.here();
        if (cpu.obstacle() != null) {
            return cpu.obstacle();
        }
        needed.removeAll(cpu.features());
        return needed.isEmpty()
                ? null
                : "this CPU or system lacks "
                        + needed.stream().map(Feature::name).collect(Collectors.joining(", "));
    }
}
