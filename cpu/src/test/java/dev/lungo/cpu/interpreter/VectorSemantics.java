package dev.lungo.cpu.interpreter;

import static com.github.icedland.iced.x86.Mnemonic.*;
import static dev.lungo.cpu.interpreter.Lanes.element;
import static dev.lungo.cpu.interpreter.VectorOperation.binary;
import static dev.lungo.cpu.interpreter.VectorOperation.narrowing;
import static dev.lungo.cpu.interpreter.VectorOperation.unary;

import org.jspecify.annotations.Nullable;

/**
 * The vector instructions, after the Operation sections of Intel's manual. A new one is a new case here: operands,
 * masks and broadcasts come with it, and so does the comparison of all its forms with the processor.
 */
final class VectorSemantics {
    private VectorSemantics() {}

    static @Nullable VectorOperation of(int mnemonic) {
        return switch (mnemonic) {
            case VMOVUPS, VMOVSS -> unary(4, (v, i) -> v.a[i]);
            case VBROADCASTSS, VPBROADCASTD -> unary(4, (v, i) -> v.a[0]);
            case VPBROADCASTW -> unary(2, (v, i) -> v.a[0]);

            case VADDPS -> binary(4, (v, i) -> FloatBits.add(v.a[i], v.b[i]));
            case VSUBPS -> binary(4, (v, i) -> FloatBits.subtract(v.a[i], v.b[i]));
            case VMULPS -> binary(4, (v, i) -> FloatBits.multiply(v.a[i], v.b[i]));
            case VDIVPS -> binary(4, (v, i) -> FloatBits.divide(v.a[i], v.b[i]));
            case VSQRTPS -> unary(4, (v, i) -> FloatBits.squareRoot(v.a[i]));
            case VMAXPS -> binary(4, (v, i) -> FloatBits.maximum(v.a[i], v.b[i]));
            case VMINPS -> binary(4, (v, i) -> FloatBits.minimum(v.a[i], v.b[i]));
            case VFMADD213PS -> binary(4, (v, i) -> FloatBits.multiplyAdd(v.a[i], v.old[i], v.b[i]));
            case VFMADD231PS -> binary(4, (v, i) -> FloatBits.multiplyAdd(v.a[i], v.b[i], v.old[i]));
            case VFNMADD231PS -> binary(4, (v, i) -> FloatBits.negatedMultiplyAdd(v.a[i], v.b[i], v.old[i]));
            case VDPBF16PS -> binary(4, (v, i) -> FloatBits.bfloatDot(v.old[i], v.a[i], v.b[i]));

            case VCVTDQ2PS -> unary(4, (v, i) -> Float.floatToRawIntBits((float) v.a[i]));
            case VCVTPS2DQ -> unary(4, (v, i) -> FloatBits.toInteger(v.a[i]));
            // Stricter than it may need to be: Bochs reads all of a masked source here.
            case VCVTPH2PS ->
                unary(4, (v, i) -> FloatBits.fromHalf(element(v.a, 2, i))).readingMaskedMemory();
            case VCVTPS2PH -> narrowing(2, (v, i) -> FloatBits.toHalf(v.a[i])).withImmediate();
            case VCVTNEPS2BF16 -> narrowing(2, (v, i) -> FloatBits.toBfloat(v.a[i]));
            case VPMOVSXBD -> unary(4, (v, i) -> element(v.a, 1, i));
            case VPMOVSDB -> narrowing(1, (v, i) -> saturated(v.a[i], 1));

            case VPDPBUSD -> binary(4, (v, i) -> v.old[i] + byteProducts(v, 4 * i, 4));
            case VPMADDUBSW ->
                binary(2, (v, i) -> saturated(byteProducts(v, 2 * i, 2), 2)).readingMaskedMemory();
            case VPMADDWD -> binary(4, VectorSemantics::wordProducts).readingMaskedMemory();
            case VPSIGNB -> binary(1, (v, i) -> element(v.a, 1, i) * Integer.signum(element(v.b, 1, i)));
            case VPABSB -> unary(1, (v, i) -> Math.abs(element(v.a, 1, i)));
            case VPMOVZXBD -> unary(4, (v, i) -> element(v.a, 1, i) & 0xFF).readingMaskedMemory();
            case VPSUBB -> binary(1, (v, i) -> element(v.a, 1, i) - element(v.b, 1, i));
            case VPADDW -> binary(2, (v, i) -> element(v.a, 2, i) + element(v.b, 2, i));
            case VPADDD -> binary(4, (v, i) -> v.a[i] + v.b[i]);
            case VPSUBD -> binary(4, (v, i) -> v.a[i] - v.b[i]);
            case VPMAXSD -> binary(4, (v, i) -> Math.max(v.a[i], v.b[i]));
            case VPAND, VPANDD -> binary(4, (v, i) -> v.a[i] & v.b[i]);
            case VPOR, VPORD -> binary(4, (v, i) -> v.a[i] | v.b[i]);
            case VPXOR, VPXORD -> binary(4, (v, i) -> v.a[i] ^ v.b[i]);
            case VPSLLD ->
                unary(4, (v, i) -> v.immediate > 31 ? 0 : v.a[i] << v.immediate).withImmediate();
            case VPSRLD ->
                unary(4, (v, i) -> v.immediate > 31 ? 0 : v.a[i] >>> v.immediate)
                        .withImmediate();
            case VPSRAD ->
                unary(4, (v, i) -> v.a[i] >> Math.min(v.immediate, 31)).withImmediate();

            case VPSHUFB -> binary(1, VectorSemantics::shuffledByte).readingMaskedMemory();
            case VPERMILPS ->
                unary(4, VectorSemantics::permutedInBlock).withImmediate().readingMaskedMemory();
            case VPERM2F128 -> binary(4, VectorSemantics::permutedHalves).withImmediate();
            case VSHUFF32X4 ->
                binary(4, VectorSemantics::shuffledBlocks).withImmediate().readingMaskedMemory();
            case VPERMD -> binary(4, (v, i) -> v.b[v.a[i] & (v.count - 1)]).readingMaskedMemory();
            case VPACKSSDW -> binary(2, (v, i) -> packed(v, 2, i)).readingMaskedMemory();
            case VPACKSSWB -> binary(1, (v, i) -> packed(v, 1, i)).readingMaskedMemory();
            default -> null;
        };
    }

    private static int saturated(int value, int bytes) {
        int limit = 1 << (8 * bytes - 1);
        return Math.clamp(value, -limit, limit - 1);
    }

    /** The first source is unsigned and the second signed. */
    private static int byteProducts(Lanes v, int first, int count) {
        int sum = 0;
        for (int i = first; i < first + count; i++) {
            sum += (element(v.a, 1, i) & 0xFF) * element(v.b, 1, i);
        }
        return sum;
    }

    private static int wordProducts(Lanes v, int i) {
        return (short) v.a[i] * (short) v.b[i] + (v.a[i] >> 16) * (v.b[i] >> 16);
    }

    private static int shuffledByte(Lanes v, int i) {
        int control = element(v.b, 1, i);
        return control < 0 ? 0 : element(v.a, 1, (i & ~15) + (control & 15));
    }

    private static int permutedInBlock(Lanes v, int i) {
        return v.a[(i & ~3) + ((v.immediate >> (i % 4 * 2)) & 3)];
    }

    private static int permutedHalves(Lanes v, int i) {
        int control = v.immediate >> (i / 4 * 4);
        int[] source = (control & 2) == 0 ? v.a : v.b;
        return (control & 8) != 0 ? 0 : source[(control & 1) * 4 + i % 4];
    }

    /** The lower half of the result picks 128-bit blocks from the first source, the upper half from the second. */
    private static int shuffledBlocks(Lanes v, int i) {
        int selectorBits = v.count / 8;
        int block = (v.immediate >> (i / 4 * selectorBits)) & ((1 << selectorBits) - 1);
        return (i < v.count / 2 ? v.a : v.b)[block * 4 + i % 4];
    }

    /** Each 128-bit block holds the first source's block and then the second's, narrowed. */
    private static int packed(Lanes v, int bytes, int i) {
        int perSource = 8 / bytes;
        int[] source = i / perSource % 2 == 0 ? v.a : v.b;
        return saturated(element(source, 2 * bytes, i / (2 * perSource) * perSource + i % perSource), bytes);
    }
}
