package dev.lungo.cpu.interpreter;

import static com.github.icedland.iced.x86.asm.AsmRegisters.*;
import static dev.lungo.cpu.interpreter.NativeFunction.assumeProcessorHas;
import static dev.lungo.cpu.interpreter.NativeFunction.processorHas;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.asm.CodeAssembler;
import com.github.icedland.iced.x86.asm.CodeLabel;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The interpreter against this machine's processor, bit for bit. Seeds follow from the names of the forms. */
class ProcessorAgreementTest {
    private static final List<Form> FORMS = Form.all();
    private static final long[] INTEGERS = {
        0, 1, -1, 2, 63, 0xFFFF, 1L << 31, -(1L << 31), 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE, 0x1234_5678_9ABC_DEF1L
    };

    @BeforeEach
    void needsAvx2() {
        assumeProcessorHas("avx2", "fma", "f16c");
    }

    /** A form belongs to the newest set that it needs. */
    @ParameterizedTest
    @ValueSource(
            strings = {"avx2", "avx512f avx512vl avx512bw", "avx512bw avx512_vnni", "avx512bw avx512_bf16", "avx_vnni"})
    void everyFormAgrees(String flags) {
        assumeProcessorHas(flags.split(" "));
        List<Form> forms =
                FORMS.stream().filter(form -> flags.contains(flagFor(form))).toList();
        assertThat(forms).isNotEmpty();
        boolean zmm = processorHas(List.of("avx512bw"));
        for (Form form : forms) {
            Random random = new Random(form.name().hashCode());
            for (int variant = 0; variant < 24; variant++) {
                Instruction instruction = form.draw(random);
                byte[] code = Form.harness(instruction, zmm);
                X86Interpreter interpreter = new X86Interpreter(code, 0);
                try (NativeFunction function = new NativeFunction(code)) {
                    for (int trial = 0; trial < 24; trial++) {
                        int[] block = Inputs.lanes(random, Form.BLOCK_LANES);
                        assertSameBits(instruction, Snippet.run(interpreter, block), Snippet.run(function, block));
                    }
                }
            }
        }
    }

    /** What a machine without AVX-512 can say about it: most instructions are their AVX2 forms, twice, under a mask. */
    @ParameterizedTest
    @CsvSource({
        "4, VMOVUPS VADDPS VSUBPS VMULPS VDIVPS VSQRTPS VMAXPS VMINPS VFMADD213PS VFMADD231PS VFNMADD231PS",
        "4, VCVTDQ2PS VCVTPS2DQ VPMADDWD VPADDD VPSUBD VPMAXSD VPANDD VPORD VPXORD VPSLLD VPSRLD VPSRAD VPERMILPS",
        "2, VPMADDUBSW VPADDW VPACKSSDW",
        "1, VPABSB VPSUBB VPSHUFB VPACKSSWB"
    })
    void aMaskedZmmInstructionIsItsYmmFormOnEachHalf(int elementBytes, String mnemonics) {
        for (String mnemonic : mnemonics.split(" ", -1)) {
            Random random = new Random(mnemonic.hashCode());
            for (int trial = 0; trial < 40; trial++) {
                int immediate = random.nextInt(trial % 4 == 0 ? 256 : 32);
                Instruction wide = form("EVEX_" + mnemonic + "_ZMM_").onFirstRegisters(immediate);
                wide.setOpMask(Register.K1);
                wide.setZeroingMasking(trial % 2 == 0);
                String vexName = "VEX_" + mnemonic.replaceAll("(AND|OR)D$", "$1") + "_YMM_";
                int[] block = Inputs.lanes(random, Form.BLOCK_LANES);
                int[] halves = onEachHalf(Form.harness(form(vexName).onFirstRegisters(immediate), false), block);

                int[] expected = new int[16];
                for (int i = 0; i < 64; i++) {
                    boolean enabled = Form.firstMaskEnables(block, i / elementBytes);
                    int lane = enabled ? halves[i / 4] : wide.getZeroingMasking() ? 0 : block[i / 4];
                    expected[i / 4] |= lane & (0xFF << (i % 4 * 8));
                }
                int[] actual = Snippet.run(new X86Interpreter(Form.harness(wide, true), 0), block);
                assertSameBits(wide, Arrays.copyOf(actual, 16), expected);
            }
        }
    }

    /** The manual defines it as two fused multiply-adds that flush subnormals, which MXCSR can ask of AVX2. */
    @Test
    void bfloatDotIsTwoFlushingMultiplyAddsHighPairFirst() {
        byte[] reference = Snippet.function(asm -> {
            asm.stmxcsr(dword_ptr(rsp, -8));
            asm.mov(dword_ptr(rsp, -4), 0x9FC0);
            asm.ldmxcsr(dword_ptr(rsp, -4));
            asm.vmovups(ymm0, mem_ptr(rdi));
            asm.vmovups(ymm1, mem_ptr(rdi, 64));
            asm.vmovups(ymm2, mem_ptr(rdi, 128));
            asm.vpxor(ymm5, ymm5, ymm5);
            asm.vpblendw(ymm3, ymm1, ymm5, 0x55);
            asm.vpblendw(ymm4, ymm2, ymm5, 0x55);
            asm.vfmadd231ps(ymm0, ymm3, ymm4);
            asm.vpslld(ymm3, ymm1, 16);
            asm.vpslld(ymm4, ymm2, 16);
            asm.vfmadd231ps(ymm0, ymm3, ymm4);
            asm.vmovups(mem_ptr(rdi), ymm0);
            asm.ldmxcsr(dword_ptr(rsp, -8));
        });
        Instruction dot = form("EVEX_VDPBF16PS_ZMM_").onFirstRegisters(0);
        X86Interpreter interpreter = new X86Interpreter(Form.harness(dot, true), 0);
        Random random = new Random(1);
        for (int trial = 0; trial < 2000; trial++) {
            int[] block = Inputs.lanes(random, Form.BLOCK_LANES);
            // The smallest normal number, less a product of about half its last place: is the result tiny?
            block[0] = 0x0080_0000;
            block[16] = 0x9900 + random.nextInt(0x180);
            block[32] = 0x1A00;
            assertSameBits(dot, Arrays.copyOf(Snippet.run(interpreter, block), 16), onEachHalf(reference, block));
        }
    }

    @Test
    void everyHalfWidensAsOnTheProcessor() {
        int[] block =
                IntStream.range(0, 3 << 15).map(i -> 2 * i | (2 * i + 1) << 16).toArray();
        assertAgrees(block, asm -> {
            CodeLabel next = asm.createLabel();
            asm.mov(rcx, 65_536L - 8);
            asm.label(next);
            asm.vcvtph2ps(ymm0, mem_ptr(rdi, rcx, 2));
            asm.vmovups(mem_ptr(rdi, rcx, 4, 1 << 17), ymm0);
            asm.sub(rcx, 8);
            asm.jge(next);
        });
    }

    @Test
    void arithmeticAndEveryJumpAfterItAgree() {
        List<Consumer<CodeAssembler>> operations = List.of(
                asm -> asm.add(rax, r9),
                asm -> asm.add(rax, -3),
                asm -> asm.add(qword_ptr(rdi), 100_000),
                asm -> asm.sub(rax, mem_ptr(rdi, 8)),
                asm -> asm.sub(rax, -100_000),
                asm -> asm.and(rax, r9),
                asm -> asm.and(rax, -64),
                asm -> asm.cmp(rax, r9),
                asm -> asm.cmp(qword_ptr(rdi), 63),
                asm -> asm.test(rax, r9),
                asm -> asm.test(rax, -2),
                asm -> asm.neg(rax),
                asm -> asm.dec(rax),
                asm -> asm.dec(qword_ptr(rdi)),
                asm -> asm.shl(rax, 1));
        List<BiConsumer<CodeAssembler, CodeLabel>> jumps = List.of(
                CodeAssembler::je,
                CodeAssembler::jne,
                CodeAssembler::jl,
                CodeAssembler::jle,
                CodeAssembler::jg,
                CodeAssembler::jge,
                CodeAssembler::jmp);
        for (Consumer<CodeAssembler> operation : operations) {
            assertAgreesOnIntegers(operation.andThen(asm -> {
                for (int i = 0; i < jumps.size(); i++) {
                    CodeLabel taken = asm.createLabel();
                    jumps.get(i).accept(asm, taken);
                    asm.mov(dword_ptr(rdi, 24 + 4L * i), 1);
                    asm.label(taken);
                    asm.nop();
                }
            }));
        }
    }

    @Test
    void movesProductsAndShiftsAgree() {
        List<Consumer<CodeAssembler>> operations = List.of(
                asm -> asm.mov(rax, r9),
                asm -> asm.mov(rax, 0x8765_4321_0FED_CBA9L),
                asm -> asm.mov(qword_ptr(rdi), -5),
                asm -> asm.mov(eax, -5),
                asm -> asm.mov(ax, r9w),
                asm -> asm.mov(eax, mem_ptr(rdi, 9)),
                asm -> asm.mov(mem_ptr(rdi, 3), r9d),
                asm -> asm.mov(mem_ptr(rdi, 3), r9w),
                asm -> asm.mov(al, mem_ptr(rdi, 9)),
                asm -> asm.mov(mem_ptr(rdi, 11), al),
                asm -> asm.movzx(eax, byte_ptr(rdi, 15)),
                asm -> asm.movzx(eax, word_ptr(rdi, 14)),
                asm -> asm.lea(rax, mem_ptr(rax, r9, 8, -129)),
                asm -> asm.lea(rax, mem_ptr(r9, 4, -1)),
                asm -> asm.imul(rax, r9),
                asm -> asm.imul(rax, r9, -7),
                asm -> asm.imul(rax, mem_ptr(rdi, 8), 100_000),
                asm -> asm.shl(rax, 37),
                asm -> asm.shl(rax, 64),
                asm -> asm.prefetchnta(mem_ptr(rax)),
                asm -> {
                    asm.push(r9);
                    asm.push(rax);
                    asm.pop(r9);
                    asm.pop(rax);
                });
        operations.forEach(ProcessorAgreementTest::assertAgreesOnIntegers);
    }

    private static void assertAgreesOnIntegers(Consumer<CodeAssembler> operation) {
        for (long a : INTEGERS) {
            for (long b : INTEGERS) {
                int[] block = Arrays.copyOf(new int[] {(int) a, (int) (a >> 32), (int) b, (int) (b >> 32)}, 16);
                assertAgrees(block, asm -> {
                    asm.mov(rax, mem_ptr(rdi));
                    asm.mov(r9, mem_ptr(rdi, 8));
                    operation.accept(asm);
                    asm.mov(mem_ptr(rdi, 16), rax);
                });
            }
        }
    }

    private static void assertAgrees(int[] block, Consumer<CodeAssembler> body) {
        byte[] code = Snippet.function(body);
        try (NativeFunction function = new NativeFunction(code)) {
            String what = HexFormat.of().formatHex(code) + " on " + Arrays.toString(Arrays.copyOf(block, 4));
            assertSameBits(what, Snippet.run(new X86Interpreter(code, 0), block), Snippet.run(function, block));
        }
    }

    /** Register 0 after the processor has run the code on the lower, and then on the upper, halves of the block. */
    private static int[] onEachHalf(byte[] code, int[] block) {
        try (NativeFunction function = new NativeFunction(code)) {
            int[] result = Arrays.copyOf(Snippet.run(function, block), 16);
            System.arraycopy(Snippet.run(function, Arrays.copyOfRange(block, 8, block.length)), 0, result, 8, 8);
            return result;
        }
    }

    private static void assertSameBits(Object what, int[] actual, int[] expected) {
        int lane = Arrays.mismatch(actual, expected);
        if (lane >= 0) {
            fail("%s: lane %d is %08x, but the processor gives %08x", what, lane, actual[lane], expected[lane]);
        }
    }

    private static Form form(String prefix) {
        return FORMS.stream()
                .filter(form -> form.name().startsWith(prefix))
                .findFirst()
                .orElseThrow();
    }

    private static String flagFor(Form form) {
        byte[] code = Snippet.function(asm -> asm.addInstruction(form.draw(new Random(0))));
        return new X86Interpreter(code, 0)
                .features().stream()
                        .map(feature -> feature.toLowerCase(Locale.ROOT))
                        .filter(feature -> feature.matches("avx(512)?_.*"))
                        .findFirst()
                        .orElse(form.isEvex() || form.name().contains("KMOV") ? "avx512f" : "avx2");
    }
}
