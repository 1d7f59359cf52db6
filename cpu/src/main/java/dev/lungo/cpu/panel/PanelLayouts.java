package dev.lungo.cpu.panel;

import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Factor;
import dev.lungo.cpu.panel.PanelLayout.Field;
import dev.lungo.cpu.panel.PanelLayout.Floats;
import dev.lungo.graph.weights.ElementType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Every weight type's layout. A step s is the inputs 4s to 4s + 3 of a block. */
public final class PanelLayouts {
    private static final Map<ElementType, PanelLayout> LAYOUTS = new ConcurrentHashMap<>();

    private PanelLayouts() {}

    public static PanelLayout of(ElementType type) {
        return LAYOUTS.computeIfAbsent(type, PanelLayouts::describe);
    }

    private static PanelLayout describe(ElementType type) {
        return switch (type) {
            case F32 -> floats(type, cells(0, 0, 2), cells(0, 32, 4));
            case F16 -> floats(type, cells(0, 32, 2), cells(0, 0, 4));
            case BF16 -> floats(type, cells(0, 0, 2), cells(0, 16, 4));
            case Q8_0 -> small(type, 8, 0, false, s -> List.of(new Field(s, 0, 8, 0)));
            case Q4_0 -> small(type, 4, 8, false, s -> List.of(nibble(0, s)));
            case Q4_1 -> small(type, 4, 0, true, s -> List.of(nibble(0, s)));
            case Q5_0 -> small(type, 5, 16, false, s -> List.of(nibble(1, s), new Field(0, s, 1, 4)));
            case Q5_1 -> small(type, 5, 0, true, s -> List.of(nibble(1, s), new Field(0, s, 1, 4)));
            case Q4_K -> withSixBitScales(type, 4, s -> List.of(pairedNibble(3, s)));
            case Q5_K ->
                withSixBitScales(type, 5, s -> List.of(pairedNibble(11, s), new Field(3 + s % 8, s / 8, 1, 4)));
            case Q6_K -> q6k();
            case Q3_K -> q3k();
            case Q2_K -> q2k();
            case IQ4_NL -> CodedLayouts.iq4nl();
            case IQ4_XS -> CodedLayouts.iq4xs();
            case MXFP4 -> CodedLayouts.mxfp4();
            case TQ2_0 -> CodedLayouts.tq2();
            case NVFP4 -> CodedLayouts.withHalfScales(type, 16);
            case TQ1_0, Q2_0, Q1_0 -> CodedLayouts.withHalfScales(type, type.blockElements());
            case IQ2_S, IQ2_XS, IQ1_M -> CodedLayouts.withOddMultipliers(type, 16);
            case IQ3_S, IQ3_XXS, IQ2_XXS, IQ1_S -> CodedLayouts.withOddMultipliers(type, 32);
        };
    }

    private static PanelLayout floats(ElementType type, int[] halves, int[] words) {
        return new PanelLayout(type, halves, words, new Floats(type));
    }

    /** Blocks of 32: a scale, perhaps a minimum that is added, perhaps a word of fifth bits, then the codes. */
    private static PanelLayout small(
            ElementType type, int bits, int zero, boolean minimum, IntFunction<List<Field>> step) {
        List<Factor> minimums = minimum ? List.of(half(1, List.of())) : List.of();
        Codes codes = new Codes(
                list(8, step), List.of(), bits, zero, List.of(half(0, List.of())), minimums, false, bits == 5 ? 0 : -1);
        return halvesFirst(type, minimum ? 2 : 1, codes);
    }

    /** Sixteen bytes hold inputs 0 to 15 in their low nibbles and 16 to 31 in their high ones. */
    static Field nibble(int firstWord, int step) {
        return new Field(firstWord + step % 4, 4 * (step / 4), 4, 0);
    }

    /** Thirty-two bytes hold one group in their low nibbles and the next in their high ones. */
    private static Field pairedNibble(int firstWord, int step) {
        int group = step / 8;
        return new Field(firstWord + 8 * (group / 2) + step % 8, 4 * (group % 2), 4, 0);
    }

    /** Blocks of 256 whose words 0 to 2 hold a six-bit scale and minimum for each group of 32. */
    private static PanelLayout withSixBitScales(ElementType type, int bits, IntFunction<List<Field>> step) {
        List<Factor> scales = list(8, group -> half(0, sixBits(0, group)));
        List<Factor> minimums = list(8, group -> half(1, sixBits(1, group)));
        return halvesFirst(type, 2, new Codes(list(64, step), List.of(), bits, 0, scales, minimums, true, -1));
    }

    /** The last four groups have their low bits in word 2, and their top two above the first four groups' bits. */
    private static List<Field> sixBits(int word, int group) {
        int start = 8 * (group % 4);
        return group < 4
                ? List.of(new Field(word, start, 6, 0))
                : List.of(new Field(2, start + 4 * word, 4, 0), new Field(word, start + 6, 2, 4));
    }

    /**
     * A file has 32 words of nibbles, 16 of top bit pairs, 4 of signed scales for groups of 16, then the block's scale.
     * The panel has them in the order of their first use, so that a tile reads memory from front to back.
     */
    private static PanelLayout q6k() {
        IntFunction<List<Field>> stored = s -> {
            int part = s / 32;
            int quarter = s / 8 % 4;
            return List.of(
                    new Field(16 * part + 8 * (quarter % 2) + s % 8, 4 * (quarter / 2), 4, 0),
                    new Field(32 + 8 * part + s % 8, 2 * quarter, 2, 4));
        };
        IntStream codeWords = list(64, stored).stream().flatMap(List::stream).mapToInt(Field::word);
        List<Integer> order = IntStream.concat(IntStream.range(48, 52), codeWords)
                .distinct()
                .boxed()
                .toList();
        List<List<Field>> steps = list(
                64,
                s -> stored.apply(s).stream()
                        .map(field -> new Field(order.indexOf(field.word()), field.from(), field.width(), field.to()))
                        .toList());
        List<Factor> scales = list(
                16, g -> new Factor(Factor.Cell.F16_HALF, 0, List.of(new Field(g / 4, 8 * (g % 4), 8, 0)), true, 0));
        Codes codes = new Codes(steps, List.of(), 6, 32, scales, List.of(), false, -1);
        int[] words = order.stream().mapToInt(word -> 4 * word).toArray();
        return new PanelLayout(ElementType.Q6_K, cells(208, 1, 2), words, codes);
    }

    /** 8 words of top bits, 16 of pairs, 2 of the scales' low nibbles, 1 of their top pairs, then the block's scale. */
    private static PanelLayout q3k() {
        List<List<Field>> steps = list(64, s -> List.of(bitPair(8, s), new Field(s % 8, s / 8, 1, 2)));
        List<Factor> scales = list(16, g -> {
            Field low = new Field(24 + g % 8 / 4, 8 * (g % 4) + 4 * (g / 8), 4, 0);
            Field high = new Field(26, 8 * (g % 4) + 2 * (g / 4), 2, 4);
            return half(0, List.of(low, high)).biased(-32);
        });
        Codes codes = new Codes(steps, List.of(), 3, 4, scales, List.of(), false, -1);
        return new PanelLayout(ElementType.Q3_K, cells(108, 1, 2), cells(0, 27, 4), codes);
    }

    /** 4 words with a scale and a minimum in each byte, 16 of pairs, then the halves that scale those. */
    private static PanelLayout q2k() {
        List<Factor> scales = list(16, g -> half(0, List.of(new Field(g / 4, 8 * (g % 4), 4, 0))));
        List<Factor> minimums = list(16, g -> half(1, List.of(new Field(g / 4, 8 * (g % 4) + 4, 4, 0))));
        Codes codes = new Codes(list(64, s -> List.of(bitPair(4, s))), List.of(), 2, 0, scales, minimums, true, -1);
        return new PanelLayout(ElementType.Q2_K, cells(80, 2, 2), cells(0, 20, 4), codes);
    }

    /** Thirty-two bytes hold 128 inputs, the first 32 in their lowest two bits. */
    static Field bitPair(int firstWord, int step) {
        return new Field(firstWord + 8 * (step / 32) + step % 8, 2 * (step / 8 % 4), 2, 0);
    }

    private static PanelLayout halvesFirst(ElementType type, int halves, Codes codes) {
        int[] words = cells(2 * halves, (type.blockBytes() - 2 * halves) / 4, 4);
        return new PanelLayout(type, cells(0, halves, 2), words, codes);
    }

    static Factor half(int cell, List<Field> multiplier) {
        return new Factor(Factor.Cell.F16_HALF, cell, multiplier, false, 0);
    }

    static int[] cells(int start, int count, int bytes) {
        return IntStream.range(0, count).map(i -> start + i * bytes).toArray();
    }

    static <T> List<T> list(int size, IntFunction<T> element) {
        return IntStream.range(0, size).mapToObj(element).toList();
    }
}
