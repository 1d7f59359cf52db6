package dev.lungo.cpu.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.lungo.cpu.Isa;
import dev.lungo.cpu.generated.GeneratedKernels;
import dev.lungo.cpu.kernel.Kernels;
import dev.lungo.cpu.x86.Target;
import org.jspecify.annotations.Nullable;

/** Every implementation of the kernels, and the way in which it is run. */
enum Subject {
    AVX512(null),
    AVX512_BASE(null),
    AVX2(null),
    VECTOR(null),
    SCALAR(null),
    INTERPRETED_AVX2(Target.AVX2),
    INTERPRETED_AVX512_BASE(new Target(true, false, false, false)),
    INTERPRETED_AVX512_VNNI(new Target(true, true, false, false)),
    INTERPRETED_AVX512_BF16(new Target(true, true, true, true));

    /** Null for the {@link Isa} of the same name, which runs natively. */
    @SuppressWarnings("ImmutableEnumChecker") // A record of booleans.
    private final @Nullable Target interpreted;

    Subject(@Nullable Target interpreted) {
        this.interpreted = interpreted;
    }

    boolean isGenerated() {
        return this != VECTOR && this != SCALAR;
    }

    boolean isInterpreted() {
        return interpreted != null;
    }

    /** The only reason to leave a subject out. Any other obstacle fails its tests. */
    boolean needsAnotherCpu() {
        String obstacle = interpreted == null ? Isa.valueOf(name()).obstacle() : null;
        return obstacle != null && obstacle.startsWith("this CPU");
    }

    Kernels open(GuardedMemory memory) {
        if (interpreted != null) {
            return new GeneratedKernels(interpreted, new InterpretingLoader(interpreted, memory.allowed));
        }
        Isa isa = Isa.valueOf(name());
        if (needsAnotherCpu()) {
            abort("needs instruction set " + isa.label() + ": " + isa.obstacle());
        }
        assertThat(isa.obstacle()).as("what keeps %s from running", isa).isNull();
        return isa.open();
    }
}
