package dev.lungo.cpu.panel;

import static dev.lungo.cpu.panel.PanelLayout.NO_CELLS;
import static dev.lungo.cpu.panel.PanelLayouts.bitPair;
import static dev.lungo.cpu.panel.PanelLayouts.cells;
import static dev.lungo.cpu.panel.PanelLayouts.half;
import static dev.lungo.cpu.panel.PanelLayouts.list;
import static dev.lungo.cpu.panel.PanelLayouts.nibble;

import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Factor;
import dev.lungo.cpu.panel.PanelLayout.Field;
import dev.lungo.graph.weights.CodedBlocks;
import dev.lungo.graph.weights.ElementType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The layouts of the types that {@link CodedBlocks} defines: the file's own where kernels can read that. */
final class CodedLayouts {
    private CodedLayouts() {}

    static PanelLayout iq4nl() {
        Codes codes = codes(ElementType.IQ4_NL, s -> List.of(nibble(0, s)), List.of(half(0, List.of())));
        return new PanelLayout(ElementType.IQ4_NL, cells(0, 1, 2), cells(2, 4, 4), codes);
    }

    /** The multipliers' top bits follow the scale, and fields are taken from words, so the scale is held twice. */
    static PanelLayout iq4xs() {
        List<Factor> scales = list(
                8,
                g -> half(0, List.of(new Field(1, 4 * g, 4, 0), new Field(0, 16 + 2 * g, 2, 4)))
                        .biased(-32));
        Codes codes = codes(ElementType.IQ4_XS, s -> List.of(nibble(2 + 4 * (s / 8), s % 8)), scales);
        return new PanelLayout(ElementType.IQ4_XS, cells(0, 1, 2), cells(0, 34, 4), codes);
    }

    static PanelLayout mxfp4() {
        Factor scale = new Factor(Factor.Cell.E8M0_BYTE, 0, List.of(), false, 0);
        Codes codes = codes(ElementType.MXFP4, s -> List.of(nibble(0, s)), List.of(scale));
        return new PanelLayout(ElementType.MXFP4.name(), 32, cells(0, 1, 1), NO_CELLS, cells(1, 4, 4), false, codes);
    }

    static PanelLayout tq2() {
        Codes codes = codes(ElementType.TQ2_0, s -> List.of(bitPair(0, s)), list(8, _ -> half(0, List.of())));
        return new PanelLayout(ElementType.TQ2_0, cells(64, 1, 2), cells(0, 16, 4), codes);
    }

    /** Transcoded, for a type without multipliers whose scales are all exact as halves. */
    static PanelLayout withHalfScales(ElementType type, int inputsPerScale) {
        int groupInputs = Math.min(32, inputsPerScale);
        List<Factor> scales =
                list(type.blockElements() / groupInputs, g -> half(g * groupInputs / inputsPerScale, List.of()));
        return transcoded(type, type.blockElements() / inputsPerScale, 0, scales);
    }

    /** Transcoded, for a type with one scale per block and odd multipliers below 32, which take a nibble each. */
    static PanelLayout withOddMultipliers(ElementType type, int groupInputs) {
        int groups = type.blockElements() / groupInputs;
        List<Factor> scales = list(
                groups,
                g -> new Factor(Factor.Cell.F32_WORD, 0, List.of(new Field(1 + g / 8, 4 * (g % 8), 4, 1)), false, 1));
        return transcoded(type, 0, 1 + groups / 8, scales);
    }

    /** The codes follow the scales. Three-bit codes are kept as pairs of low bits, and then the top bits. */
    private static PanelLayout transcoded(ElementType type, int halves, int scaleWords, List<Factor> scales) {
        int width = Integer.numberOfTrailingZeros(CodedBlocks.levels(type).size());
        int wordsPerBit = type.blockElements() / 32;
        IntFunction<List<Field>> step = s -> width == 3
                ? List.of(packed(scaleWords, s, 2, 0), packed(scaleWords + 2 * wordsPerBit, s, 1, 2))
                : List.of(packed(scaleWords, s, width, 0));
        int[] words = new int[scaleWords + width * wordsPerBit];
        return new PanelLayout(
                type.name(), type.blockElements(), NO_CELLS, new int[halves], words, true, codes(type, step, scales));
    }

    private static Field packed(int firstWord, int step, int width, int to) {
        return new Field(firstWord + step * width / 8, step * width % 8, width, to);
    }

    /** Narrow unsigned codes multiply fastest, so levels are raised by the least power of two that will do. */
    private static Codes codes(ElementType type, IntFunction<List<Field>> step, List<Factor> scales) {
        List<Integer> levels = CodedBlocks.levels(type);
        int lowest = levels.stream().mapToInt(level -> level).min().orElseThrow();
        int highest = levels.stream().mapToInt(level -> level).max().orElseThrow();
        int raise = Integer.highestOneBit(-2 * lowest - 1);
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(highest + raise);
        int zero = bits == 8 ? 0 : raise;
        List<Integer> table = list(levels.size(), code -> levels.get(code) + zero);
        boolean changesNothing = IntStream.range(0, table.size()).allMatch(code -> table.get(code) == code);
        return new Codes(
                list(type.blockElements() / 4, step),
                changesNothing ? List.of() : table,
                bits,
                zero,
                scales,
                List.of(),
                false,
                -1);
    }
}
