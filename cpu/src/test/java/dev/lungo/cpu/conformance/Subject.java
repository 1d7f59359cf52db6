package dev.lungo.cpu.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.lungo.cpu.Isa;
import dev.lungo.cpu.kernel.Kernels;

/** Every implementation of the kernels, and the way in which it is run. */
enum Subject {
    AVX512,
    AVX512_BASE,
    AVX2,
    VECTOR,
    SCALAR;

    Kernels open(GuardedMemory memory) {
        Isa isa = Isa.valueOf(name());
        String obstacle = isa.obstacle();
        if (obstacle != null && obstacle.startsWith("this CPU")) {
            abort("needs instruction set " + isa.label() + ": " + obstacle);
        }
        assertThat(obstacle).as("what keeps %s from running", isa).isNull();
        return isa.open();
    }
}
