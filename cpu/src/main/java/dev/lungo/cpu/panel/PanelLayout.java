package dev.lungo.cpu.panel;

import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.weights.ElementType;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a weight type lies in a panel, and how to get its numbers back.
 *
 * <p>A panel is a run of rows, one per vector lane. It is a sequence of units, each covering {@code inputs} columns.
 * A unit holds the cells of the file's block, transposed: for every 16-bit cell that of each row, then likewise the
 * 32-bit words. So packing moves cells without decoding them, and one description drives every kernel.
 *
 * @param halves where each 16-bit cell starts in one row's part of a unit, as the file stores it
 * @param words the same for the 32-bit cells
 */
public record PanelLayout(String name, int inputs, int[] halves, int[] words, Content content) {
    public sealed interface Content {}

    /** F32 has an input per word, F16 one per half, and BF16 two per word. */
    public record Floats(ElementType type) implements Content {}

    /**
     * Each group of inputs is worth {@code scale * (code - zero)}, plus or minus its minimum.
     *
     * @param steps for each four inputs, the fields that make their codes, taken from each byte of a word alike
     * @param bits the codes' width. Eight-bit codes are signed unless {@code zero} is 128
     * @param zero 0 or a power of two
     * @param scales one per group
     * @param minimums one per group of 32, or none
     * @param spreadWord a word that holds one bit per input, and is rearranged to bit s of byte b for input 4s + b; or -1
     */
    public record Codes(
            List<List<Field>> steps,
            int bits,
            int zero,
            List<Factor> scales,
            List<Factor> minimums,
            boolean subtractsMinimum,
            int spreadWord)
            implements Content {
        public int stepsPerGroup() {
            return steps.size() / scales.size();
        }

        public boolean signed() {
            return bits == 8 && zero == 0;
        }
    }

    /** The bits {@code [from, from + width)} of a word, moved to start at bit {@code to}. */
    public record Field(int word, int from, int width, int to) {
        /** Which bits it fills once it has been moved. */
        public int mask() {
            return ((1 << width) - 1) << to;
        }
    }

    /** A float per row: a cell's, times a small integer if there are fields to make one. */
    public record Factor(Cell kind, int cell, List<Field> multiplier, boolean signedMultiplier) {
        public enum Cell {
            F16_HALF,
            F32_WORD
        }
    }

    /** What one row takes in one unit. */
    public int rowBytes() {
        return 2 * halves.length + 4 * words.length;
    }

    public int unitBytes(int panelRows) {
        return panelRows * rowBytes();
    }

    public int halfOffset(int half, int row, int panelRows) {
        return 2 * (half * panelRows + row);
    }

    public int wordOffset(int word, int row, int panelRows) {
        return 2 * halves.length * panelRows + 4 * (word * panelRows + row);
    }

    /**
     * The same numbers with nothing left to decode: per 32 inputs eight words of byte codes, then float scales, then
     * any float minimum. Many tokens share one unpacking into this.
     *
     * @param unsigned whether signed codes are raised by 128
     */
    public PanelLayout unpacked(boolean unsigned) {
        Codes codes = (Codes) content;
        int groups = 8 / codes.stepsPerGroup();
        int minimums = codes.minimums().isEmpty() ? 0 : 1;
        Codes plain = new Codes(
                IntStream.range(0, 8)
                        .mapToObj(s -> List.of(new Field(s, 0, 8, 0)))
                        .toList(),
                codes.bits(),
                codes.signed() && unsigned ? 128 : codes.zero(),
                floatWords(8, groups),
                floatWords(8 + groups, minimums),
                codes.subtractsMinimum(),
                -1);
        return new PanelLayout("unpacked " + name, RowFormat.BLOCK, new int[0], new int[8 + groups + minimums], plain);
    }

    private static List<Factor> floatWords(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(word -> new Factor(Factor.Cell.F32_WORD, word, List.of(), false))
                .toList();
    }

    /** Names are unique, and kernels are cached by layout. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PanelLayout layout && name.equals(layout.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
