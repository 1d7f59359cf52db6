package dev.lungo.cpu.x86;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import dev.lungo.cpu.memory.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the CPU reports through CPUID, limited to the registers that the operating system saves (XCR0).
 *
 * @param zen4 whether it is AMD's family 19h with AVX-512; under a hypervisor, its name may not say so
 * @param obstacle why no generated code can run here, or null if it can
 */
public record CpuFeatures(
        String model,
        Set<Feature> features,
        boolean zen4,
        @Nullable String obstacle) {
    private static final int EAX = 0;
    private static final int EBX = 1;
    private static final int ECX = 2;
    /** "Auth", with which the vendor's name begins. */
    private static final int AUTHENTIC_AMD = 0x68747541;

    private static final int OS_SAVES_STATE = 1 << 27;
    private static final int YMM_STATE = 0b110;
    private static final int ZMM_STATE = 0b1110_0110;

    public enum Feature {
        AVX2(7, 0, EBX, 5, YMM_STATE),
        FMA(1, 0, ECX, 12, YMM_STATE),
        F16C(1, 0, ECX, 29, YMM_STATE),
        AVX512F(7, 0, EBX, 16, ZMM_STATE),
        AVX512BW(7, 0, EBX, 30, ZMM_STATE),
        AVX512VL(7, 0, EBX, 31, ZMM_STATE),
        AVX512_VNNI(7, 0, ECX, 11, ZMM_STATE),
        AVX512_BF16(7, 1, EAX, 5, ZMM_STATE);

        private final int leaf;
        private final int subleaf;
        private final int register;
        private final int bit;
        private final int state;

        Feature(int leaf, int subleaf, int register, int bit, int state) {
            this.leaf = leaf;
            this.subleaf = subleaf;
            this.register = register;
            this.bit = bit;
            this.state = state;
        }
    }

    private static final class Detected {
        static final CpuFeatures HERE = detect();
    }

    public static CpuFeatures here() {
        return Detected.HERE;
    }

    private static CpuFeatures detect() {
        String architecture = System.getProperty("os.arch", "unknown");
        if (!architecture.equals("amd64") && !architecture.equals("x86_64")) {
            return new CpuFeatures(architecture, Set.of(), false, "this CPU is not x86-64");
        }
        if (!Libc.LINUX) {
            return new CpuFeatures(architecture, Set.of(), false, "generated code has been tested on Linux only");
        }
        try (NativeLoader loader = new NativeLoader();
                Arena arena = Arena.ofConfined()) {
            Query cpuid = new Query(loader.load(query(Code.CPUID)), arena.allocate(16, 4));
            Query xgetbv = new Query(loader.load(query(Code.XGETBV)), arena.allocate(16, 4));
            int saved = (cpuid.ask(1, 0)[ECX] & OS_SAVES_STATE) == 0 ? 0 : xgetbv.ask(0, 0)[EAX];
            int lastLeaf = cpuid.ask(0, 0)[EAX];
            Set<Feature> features = EnumSet.noneOf(Feature.class);
            for (Feature f : Feature.values()) {
                if (f.leaf <= lastLeaf
                        && (saved & f.state) == f.state
                        && (cpuid.ask(f.leaf, f.subleaf)[f.register] >>> f.bit & 1) == 1) {
                    features.add(f);
                }
            }
            boolean zen4 = features.contains(Feature.AVX512F) && isAmdFamily19h(cpuid);
            return new CpuFeatures(brand(cpuid), features, zen4, null);
        } catch (IllegalStateException refused) {
            return new CpuFeatures(architecture, Set.of(), false, refused.getMessage());
        }
    }

    private static boolean isAmdFamily19h(Query cpuid) {
        int signature = cpuid.ask(1, 0)[EAX];
        int family = (signature >>> 8 & 0xf) + (signature >>> 20 & 0xff);
        return cpuid.ask(0, 0)[EBX] == AUTHENTIC_AMD && family == 0x19;
    }

    private static String brand(Query cpuid) {
        ByteBuffer text = ByteBuffer.allocate(48).order(ByteOrder.LITTLE_ENDIAN);
        for (int part = 0; part < 3; part++) {
            text.asIntBuffer().put(4 * part, cpuid.ask(0x80000002 + part, 0));
        }
        return new String(text.array(), StandardCharsets.US_ASCII).trim();
    }

    private record Query(Kernel kernel, MemorySegment answer) {
        int[] ask(int eax, int ecx) {
            kernel.call(answer.address(), eax, 0, ecx, 0, 0, 0, 0);
            return answer.toArray(JAVA_INT);
        }
    }

    /** Stores EAX, EBX, ECX and EDX after one instruction. The fourth argument arrives in RCX. */
    private static MachineCode query(int instruction) {
        ScalarAssembler asm = new ScalarAssembler();
        Gpr answer = asm.argument();
        asm.mov(Gpr.RAX, asm.argument());
        asm.code.add(Instruction.create(instruction));
        List<Gpr> results = List.of(Gpr.RAX, Gpr.RBX, Gpr.RCX, Gpr.RDX);
        for (int i = 0; i < results.size(); i++) {
            asm.code.add(Instruction.create(
                    Code.MOV_RM32_R32,
                    answer.at(4 * i).operand(),
                    results.get(i).low32()));
        }
        return asm.finish();
    }
}
