package dev.lungo.cpu.interpreter;

import static com.github.icedland.iced.x86.asm.AsmRegisters.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.icedland.iced.x86.asm.CodeAssembler;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only AVX-512 does, against values worked out from the definitions in Intel's manual. */
class Avx512DefinitionTest {
    private static final int OLD = 0x7777_7777;
    private static final int[] LOW = IntStream.range(0, 16).toArray();
    private static final int[] HIGH = IntStream.range(100, 116).toArray();

    @ParameterizedTest
    @CsvSource({
        "3F808000, 3F80, a tie goes down to even",
        "3F818000, 3F82, a tie goes up to even",
        "3F808001, 3F81, above a tie",
        "7F7F8000, 7F80, overflow",
        "807FFFFF, 8000, a subnormal is zero",
        "FF800000, FF80, infinity",
        "7F800001, 7FC0, a signalling NaN turns quiet",
        "FFFFFFFF, FFFF, a NaN is not rounded"
    })
    void narrowingToBfloatRoundsToEvenAndClearsTheUpperHalf(String input, String bfloat, String why) {
        int[] expected = Arrays.copyOf(repeat(8, hex(bfloat + bfloat)), 16);
        assertThat(result(OLD, repeat(16, hex(input)), HIGH, asm -> asm.vcvtneps2bf16(ymm0, zmm1)))
                .as(why)
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "3F800000, 40004040, 408040A0, 41C00000, 1 + 2*4 + 3*5 = 24",
        "3F800000, 4B80CB80, 3F803F80, 00000000, 1 is lost in 2^24 before 2^24 is taken away",
        "3F800000, CB804B80, 3F803F80, 3F800000, 1 - 2^24 is exact",
        "00000000, 00400000, 7F000000, 00000000, a subnormal factor is zero",
        "00400000, 00800000, 3F800000, 00800000, a subnormal sum is zero",
        "80000000, 80808000, 3F000000, 80000000, a subnormal result is zero with its sign",
        "7FC50000, 7FC37F81, 7FC47FC2, 7FC10000, the first source's low NaN comes first",
        "7FC50000, 7FC30000, 7FC47FC2, 7FC20000, then the second's",
        "7FC50000, 7FC30000, 7FC40000, 7FC30000, then the high ones"
    })
    void bfloatDotFollowsItsDefinition(String sum, String a, String b, String expected, String why) {
        assertThat(result(hex(sum), repeat(16, hex(a)), repeat(16, hex(b)), asm -> asm.vdpbf16ps(zmm0, zmm1, zmm2)))
                .as(why)
                .containsOnly(hex(expected));
    }

    @ParameterizedTest
    @CsvSource({
        "00000005, 04030201, 281E140A, 00000131, 5 + 10 + 40 + 90 + 160",
        "00000000, FFFFFFFF, 80808080, FFFE0200, 4 * 255 * -128 with no 16-bit saturation",
        "7FFFFFFF, 00000001, 00000001, 80000000, the sum wraps"
    })
    void byteDotTakesItsFirstSourceAsUnsigned(String sum, String a, String b, String expected, String why) {
        assertThat(result(hex(sum), repeat(16, hex(a)), repeat(16, hex(b)), asm -> asm.vpdpbusd(zmm0, zmm1, zmm2)))
                .as(why)
                .containsOnly(hex(expected));
    }

    @Test
    void shufflesReachAcrossTheWholeRegister() {
        assertThat(result(OLD, LOW, HIGH, asm -> asm.vshuff32x4(zmm0, zmm1, zmm2, 0b10_00_01_11)))
                .containsExactly(12, 13, 14, 15, 4, 5, 6, 7, 100, 101, 102, 103, 108, 109, 110, 111);
        assertThat(result(OLD, LOW, HIGH, asm -> asm.vshuff32x4(ymm0, ymm1, ymm2, 0b01)))
                .containsExactly(4, 5, 6, 7, 100, 101, 102, 103, 0, 0, 0, 0, 0, 0, 0, 0);
        assertThat(result(OLD, HIGH, LOW, asm -> asm.vpermd(zmm0, zmm1, zmm2)))
                .containsExactly(4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3);
    }

    @Test
    void bytesWidenWithTheirSignsAndAWordFillsOnlyItsOwnWidth() {
        int[] bytes = Arrays.copyOf(new int[] {0x7FFF_0100, 0x0403_0280, 0x0807_0605, 0xFE0B_0A09, OLD}, 16);
        assertThat(result(OLD, bytes, HIGH, asm -> asm.vpmovsxbd(zmm0, xmm1)))
                .containsExactly(0, 1, -1, 127, -128, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, -2);
        assertThat(result(OLD, bytes, HIGH, asm -> asm.evex().vpbroadcastw(ymm0, xmm1)))
                .isEqualTo(Arrays.copyOf(repeat(8, 0x0100_0100), 16));
    }

    @Test
    void narrowingStoresWriteOnlyTheirOwnBytes() {
        int[] wide = {0, 1, -1, 127, 128, -128, -129, 256, Integer.MAX_VALUE, Integer.MIN_VALUE, 2, 3, 4, 5, 6, 7};
        assertThat(stored(wide, asm -> asm.vpmovsdb(mem_ptr(rdi), zmm1)))
                .startsWith(0x7FFF_0100, 0x7F80_807F, 0x0302_807F, 0x0706_0504, OLD);
        assertThat(stored(
                        wide,
                        mask(0x8012).andThen(asm -> asm.vpmovsdb(mem_ptr(rdi).k1(), zmm1))))
                .startsWith(0x7777_0177, 0x7777_777F, OLD, 0x0777_7777, OLD);
        assertThat(stored(
                        repeat(16, 0x3F80_0000),
                        mask(0x8001).andThen(asm -> asm.vcvtps2ph(mem_ptr(rdi).k1(), zmm1, 0))))
                .startsWith(0x7777_3C00, OLD, OLD, OLD, OLD, OLD, OLD, 0x3C00_7777, OLD);
        assertThat(stored(
                        HIGH,
                        mask(0xFFF2)
                                .andThen(asm -> asm.evex().vmovups(mem_ptr(rdi).k1(), xmm1))))
                .startsWith(OLD, 101, OLD, OLD, OLD);
    }

    @Test
    void aMaskMergesOrZeroesAndNeverKeepsBitsAboveTheWidth() {
        assertThat(result(7, LOW, HIGH, mask(0x1_8005).andThen(asm -> asm.vpaddd(zmm0.k1(), zmm1, zmm2))))
                .containsExactly(100, 7, 104, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 130);
        assertThat(result(
                        7,
                        LOW,
                        HIGH,
                        mask(0x8005).andThen(asm -> asm.vpaddd(zmm0.k1().z(), zmm1, zmm2))))
                .containsExactly(100, 0, 104, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 130);
        assertThat(result(7, LOW, HIGH, mask(0x8005).andThen(asm -> asm.evex().vpaddd(ymm0.k1(), ymm1, ymm2))))
                .containsExactly(100, 7, 104, 7, 7, 7, 7, 7, 0, 0, 0, 0, 0, 0, 0, 0);
        assertThat(result(7, LOW, HIGH, mask(-1).andThen(asm -> asm.vpabsb(zmm0.k1(), zmm2))))
                .as("kmovw sets 16 bits")
                .startsWith(100, 101, 102, 103, 7);
    }

    @Test
    void vexInstructionsClearUpperBitsAndVzeroupperSparesTheHighRegisters() {
        assertThat(result(7, LOW, HIGH, asm -> asm.vmovups(ymm0, ymm1)))
                .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 0);
        assertThat(result(7, LOW, HIGH, asm -> {
                    asm.vmovups(zmm16, zmm1);
                    asm.vzeroupper();
                    asm.vpaddd(zmm0, zmm16, zmm2);
                }))
                .containsExactly(100, 102, 104, 106, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    }

    @Test
    void aBroadcastReadsFourBytesAndScalesItsDisplacementByFour() {
        // vpaddd zmm0, zmm1, [rdi + 47 * 4]{1to16}, the block's last lane, and then [rdi + 2 * 64] in full.
        assertThat(result(7, LOW, HIGH, asm -> asm.db(HexFormat.of().parseHex("62f17558fe472f"))))
                .isEqualTo(IntStream.range(115, 131).toArray());
        assertThat(result(7, LOW, HIGH, asm -> asm.db(HexFormat.of().parseHex("62f17548fe4702"))))
                .startsWith(100, 102, 104)
                .endsWith(130);
    }

    @Test
    void memoryUnderAClearMaskBitIsNotTouched() {
        var lastTwoLanes = mem_ptr(rdi, 184);
        Consumer<CodeAssembler> load = asm -> asm.vmovups(zmm0.k1().z(), lastTwoLanes);
        assertThat(result(7, LOW, HIGH, mask(3).andThen(load))).startsWith(114, 115, 0);
        assertThat(result(7, LOW, HIGH, mask(0).andThen(asm -> asm.vpaddd(zmm0.k1(), zmm1, dword_bcst(rdi, 192)))))
                .containsOnly(7);
        assertThat(result(7, LOW, HIGH, mask(0xFF).andThen(asm -> asm.vpabsb(zmm0.k1(), lastTwoLanes))))
                .startsWith(114, 115, 7);

        List<Consumer<CodeAssembler>> strays = List.of(
                mask(7).andThen(load),
                mask(0x1FF).andThen(asm -> asm.vpabsb(zmm0.k1(), lastTwoLanes)),
                mask(4).andThen(asm -> asm.vmovups(lastTwoLanes.k1(), zmm0)),
                // These read all of their memory whatever the mask.
                mask(1).andThen(asm -> asm.vpermd(zmm0.k1(), zmm1, lastTwoLanes)),
                mask(1).andThen(asm -> asm.vpmaddubsw(zmm0.k1(), zmm1, lastTwoLanes)));
        for (Consumer<CodeAssembler> stray : strays) {
            assertThatThrownBy(() -> result(7, LOW, HIGH, stray)).hasMessageContaining("range of 192 bytes");
        }
    }

    private static Consumer<CodeAssembler> mask(int bits) {
        return asm -> {
            asm.mov(eax, bits);
            asm.kmovw(k1, eax);
        };
    }

    /** zmm0 after the body. It starts as {@code old} in each lane, and zmm1 and zmm2 as the sources. */
    private static int[] result(int old, int[] a, int[] b, Consumer<CodeAssembler> body) {
        return firstLanes(old, a, b, body.andThen(asm -> asm.vmovups(mem_ptr(rdi), zmm0)));
    }

    private static int[] stored(int[] source, Consumer<CodeAssembler> body) {
        return firstLanes(OLD, source, HIGH, body);
    }

    private static int[] firstLanes(int old, int[] a, int[] b, Consumer<CodeAssembler> body) {
        byte[] code = Snippet.function(asm -> {
            asm.vmovups(zmm0, mem_ptr(rdi));
            asm.vmovups(zmm1, mem_ptr(rdi, 64));
            asm.vmovups(zmm2, mem_ptr(rdi, 128));
            body.accept(asm);
        });
        int[] block = repeat(48, old);
        System.arraycopy(a, 0, block, 16, 16);
        System.arraycopy(b, 0, block, 32, 16);
        return Arrays.copyOf(Snippet.run(new X86Interpreter(code, 0), block), 16);
    }

    private static int[] repeat(int count, int lane) {
        return IntStream.range(0, count).map(_ -> lane).toArray();
    }

    private static int hex(String digits) {
        return Integer.parseUnsignedInt(digits, 16);
    }
}
