package dev.lungo.cpu.interpreter;

import static com.github.icedland.iced.x86.asm.AsmRegisters.*;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.icedland.iced.x86.asm.AsmRegister64;
import com.github.icedland.iced.x86.asm.CodeAssembler;
import com.github.icedland.iced.x86.asm.CodeLabel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The calling convention, and that each guard fails when it should. */
class X86InterpreterTest {
    private final AddressSpace space = new AddressSpace();
    private final MemorySegment whole = Arena.ofAuto().allocate(256, 64);
    private final MemorySegment output = whole.asSlice(64, 64);
    private final MemorySegment input = whole.asSlice(128, 64);

    @BeforeEach
    void allowBuffers() {
        space.allowWrite(output);
        space.allowRead(input);
    }

    @Test
    void eightArgumentsArriveAsSystemVPassesThem() {
        byte[] code = Snippet.function(asm -> {
            asm.push(rbx);
            asm.mov(rax, mem_ptr(rsp, 16));
            asm.mov(rbx, mem_ptr(rsp, 24));
            asm.mov(r10, rsp);
            asm.and(r10, 15);
            List<AsmRegister64> registers = List.of(r10, rsi, rdx, rcx, r8, r9, rax, rbx);
            for (int i = 0; i < 8; i++) {
                asm.mov(mem_ptr(rdi, 8L * i), registers.get(i));
            }
            asm.pop(rbx);
        });
        new X86Interpreter(code, 0).run(space, output.address(), 2, 3, 4, 5, 6, 7, 8);
        assertThat(output.toArray(JAVA_LONG)).containsExactly(0, 2, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void constantsBeforeTheEntryCanBeReadButNotWritten() {
        // A constant; mov eax, [rip - 10]; mov [rdi], eax; ret. Then the same with the first move turned round.
        new X86Interpreter(HexFormat.of().parseHex("785634128b05f6ffffff8907c3"), 4).run(space, output.address());
        assertThat(output.get(JAVA_INT, 0)).isEqualTo(0x1234_5678);
        X86Interpreter writer = new X86Interpreter(HexFormat.of().parseHex("785634128905f6ffffffc3"), 4);
        assertThatThrownBy(() -> writer.run(space)).hasMessageContainingAll("offset 0x4", "read-only image");
    }

    @Test
    void aStrayAccessNamesItsInstructionOffsetAndAddress() {
        failure(asm -> {
                    asm.nop();
                    asm.vmovups(mem_ptr(rdi, 1), zmm0);
                })
                .hasMessageContainingAll(
                        "vmovups", "offset 0x1", "writes 64 bytes", Long.toHexString(output.address() + 1));
        assertThat(whole.toArray(JAVA_LONG)).containsOnly(0);
        failure(asm -> asm.mov(rax, mem_ptr(rdi, -1))).hasMessageContaining("reads 8 bytes");
        failure(asm -> asm.mov(rax, mem_ptr(rdi, 60))).as("across two ranges").hasMessageContaining("reads 8 bytes");
        failure(asm -> asm.mov(mem_ptr(rsi), ax)).hasMessageContaining("read-only range");
        failure(asm -> asm.vbroadcastss(ymm0, mem_ptr(rsi, 61))).hasMessageContaining("reads 4 bytes");
        failure(asm -> asm.mov(rax, mem_ptr(r11))).as("an unset pointer").hasMessageContaining("reads 8 bytes");
    }

    @Test
    void onlyEnabledLanesOfAMaskedMoveAreCheckedAndPrefetchesNever() {
        input.set(JAVA_LONG, 0, -1);
        run(asm -> {
            asm.prefetcht0(mem_ptr(rdi, 1 << 30));
            asm.vmovups(ymm1, mem_ptr(rsi));
            asm.vmaskmovps(mem_ptr(rdi, 56), ymm1, ymm1);
        });
        assertThat(output.get(JAVA_LONG, 56)).isEqualTo(-1);
        failure(asm -> {
                    asm.vmovups(ymm1, mem_ptr(rsi));
                    asm.vmaskmovps(ymm0, ymm1, mem_ptr(rsi, 60));
                })
                .hasMessageContaining("reads 8 bytes");
    }

    @Test
    void aRangeEndsWhenItIsRevokedOrFreed() {
        space.allowRead(whole);
        space.revoke(output);
        run(asm -> asm.mov(rax, mem_ptr(rdi)));
        failure(asm -> asm.mov(mem_ptr(rdi), rax)).hasMessageContaining("writes 8 bytes");

        long freed;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(8);
            space.allowRead(segment);
            freed = segment.address();
        }
        X86Interpreter reader = new X86Interpreter(Snippet.function(asm -> asm.mov(rax, mem_ptr(rdi))), 0);
        assertThatThrownBy(() -> reader.run(space, freed)).hasMessageContaining("reads 8 bytes");
    }

    @Test
    void theStackEndsAtRspAndAtTheLastArgument() {
        failure(asm -> asm.mov(mem_ptr(rsp, -8), rax)).hasMessageContaining("rsp-8");
        failure(asm -> asm.mov(mem_ptr(rsp), rax)).hasMessageContaining("rsp+0");
        failure(asm -> asm.mov(rax, mem_ptr(rsp, 17))).hasMessageContaining("rsp+17");
        failure(asm -> asm.pop(rax)).hasMessageContaining("moves rsp by 8");
        failure(asm -> asm.sub(rsp, 1 << 20)).hasMessageContaining("moves rsp by -1048576");
    }

    @Test
    void unsetRegistersAndReleasedStackArePoison() {
        run(asm -> asm.vmovups(mem_ptr(rdi), zmm31));
        assertThat(output.toArray(JAVA_FLOAT)).containsOnly(Float.NaN);
        run(asm -> {
            asm.push(rdi);
            asm.add(rsp, 8);
            asm.sub(rsp, 8);
            asm.pop(rax);
            asm.mov(mem_ptr(rdi), rax);
        });
        assertThat(output.toArray(JAVA_FLOAT)).containsOnly(Float.NaN);
    }

    @Test
    void aFunctionMustLeaveWhatItsCallerOwns() {
        for (AsmRegister64 saved : List.of(rbx, rbp, r12, r13, r14, r15)) {
            failure(asm -> asm.dec(saved)).hasMessageContaining("without restoring");
        }
        failure(asm -> {
                    asm.push(r12);
                    asm.push(r13);
                    asm.pop(r12);
                    asm.pop(r13);
                })
                .hasMessageContaining("without restoring r1");
        failure(asm -> asm.push(rax)).hasMessageContaining("rsp off by -8");
        failure(asm -> {
                    asm.vzeroupper();
                    asm.vpxor(ymm0, ymm0, ymm0);
                    asm.ret();
                })
                .hasMessageContaining("without vzeroupper");
    }

    @Test
    void controlThatGoesAstrayIsStopped() {
        failure(asm -> {
                    CodeLabel again = asm.createLabel();
                    asm.label(again);
                    asm.jmp(again);
                })
                .hasMessageContaining("after 1000 steps");
        failure(asm -> {
                    CodeLabel end = asm.createLabel();
                    asm.cmp(rax, rcx);
                    asm.imul(rax, rcx);
                    asm.je(end);
                    asm.label(end);
                })
                .hasMessageContaining("undefined flag");
        failure(asm -> asm.jmp(3L)).hasMessageContaining("where no instruction starts");
        assertThatThrownBy(() -> new X86Interpreter(Snippet.assemble(CodeAssembler::nop), 0).run(space))
                .hasMessageContaining("off the end");
    }

    @Test
    void unknownInstructionsAndFormsAreRefused() {
        List<Consumer<CodeAssembler>> unknown = List.of(
                CodeAssembler::cpuid,
                asm -> asm.add(eax, ecx),
                asm -> asm.mov(rax, mem_ptr(rdi).fs()),
                asm -> asm.mov(rax, mem_ptr(edi)),
                asm -> asm.addps(xmm0, xmm1),
                asm -> asm.vrcpps(ymm0, ymm1),
                asm -> asm.vpslld(ymm0, ymm1, xmm2),
                asm -> asm.vpermilps(ymm0, ymm1, ymm2),
                asm -> asm.vmovss(xmm0, mem_ptr(rdi)),
                asm -> asm.vaddps(zmm0.rz_sae(), zmm1, zmm2),
                asm -> asm.vcvtps2ph(xmm0, ymm1, 3));
        unknown.forEach(body -> failure(body).hasMessageContaining("does not know"));
        // vmovups [rdi]{k1}{z}, zmm0: a store cannot zero.
        failure(asm -> asm.db(HexFormat.of().parseHex("62f17cc91107"))).hasMessageContaining("not a valid instruction");
    }

    @Test
    void featuresAreThoseOfTheEncodings() {
        assertThat(features(asm -> asm.vpaddd(ymm0, ymm1, ymm2))).containsExactly("AVX", "AVX2");
        assertThat(features(asm -> asm.evex().vpaddd(ymm16, ymm1, ymm2))).containsExactly("AVX", "AVX512F", "AVX512VL");
        assertThat(features(asm -> asm.vpdpbusd(zmm0, zmm1, zmm2))).contains("AVX512_VNNI");
        assertThat(features(asm -> asm.vdpbf16ps(zmm0, zmm1, zmm2))).contains("AVX512_BF16");
    }

    @Test
    void threadsShareAnInterpreterAndAnAddressSpace() {
        X86Interpreter triangle = new X86Interpreter(
                Snippet.function(asm -> {
                    CodeLabel next = asm.createLabel();
                    asm.label(next);
                    asm.push(rsi);
                    asm.pop(rax);
                    asm.add(mem_ptr(rdi), rax);
                    asm.dec(rsi);
                    asm.jne(next);
                }),
                0);
        IntStream.range(1000, 1400).parallel().forEach(n -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment sum = arena.allocate(JAVA_LONG);
                space.allowWrite(sum);
                triangle.run(space, sum.address(), n);
                space.revoke(sum);
                assertThat(sum.get(JAVA_LONG, 0)).isEqualTo(n * (n + 1L) / 2);
            }
        });
    }

    private static List<String> features(Consumer<CodeAssembler> body) {
        return new X86Interpreter(Snippet.function(body), 0)
                .features().stream()
                        .filter(feature -> feature.startsWith("AVX"))
                        .toList();
    }

    private void run(Consumer<CodeAssembler> body) {
        new X86Interpreter(Snippet.function(body), 0, 1000)
                .run(space, output.address(), input.address(), 0, 0, 0, 0, 0, 0);
    }

    private AbstractThrowableAssert<?, ?> failure(Consumer<CodeAssembler> body) {
        return assertThatThrownBy(() -> run(body)).isExactlyInstanceOf(AssertionError.class);
    }
}
