package dev.lungo.cpu.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.interpreter.AddressSpace;
import dev.lungo.cpu.interpreter.X86Interpreter;
import dev.lungo.cpu.x86.CodeLoader;
import dev.lungo.cpu.x86.Kernel;
import dev.lungo.cpu.x86.MachineCode;
import dev.lungo.cpu.x86.Target;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs code on the interpreter, and refuses any that a CPU with only the target's features could not run. */
record InterpretingLoader(Target target, AddressSpace memory) implements CodeLoader {
    /** What every x86-64 CPU has, and then what {@link Target} takes for granted. */
    private static final Set<String> BASELINE =
            Set.of("INTEL8086", "INTEL186", "INTEL386", "X64", "SSE", "AVX", "AVX2", "FMA", "F16C");

    @Override
    public Kernel load(MachineCode code) {
        X86Interpreter interpreter = new X86Interpreter(code.image(), code.entryOffset());
        assertThat(interpreter.features())
                .as("the features of code for %s", target)
                .isSubsetOf(features());
        return (a, b, c, d, e, f, g, h) -> interpreter.run(memory, a, b, c, d, e, f, g, h);
    }

    private Set<String> features() {
        Set<String> features = new HashSet<>(BASELINE);
        if (target.avx512()) {
            features.addAll(List.of("AVX512F", "AVX512BW", "AVX512VL"));
        }
        if (target.vnni()) {
            features.add("AVX512_VNNI");
        }
        if (target.bf16()) {
            features.add("AVX512_BF16");
        }
        return features;
    }
}
