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
 * A unit holds the cells of the file's block, transposed: for every 8-bit cell that of each row, then likewise the
 * 16-bit halves and the 32-bit words. So packing moves cells without decoding them, and one description drives every
 * kernel.
 *
 * @param bytes where each 8-bit cell lies in one row's part of a unit, as the file stores it
 * @param halves the same for the 16-bit cells
 * @param words the same for the 32-bit cells
 * @param transcoded whether the cells are computed from the file's instead, so that only their numbers matter
 */
public record PanelLayout(
        String name, int inputs, int[] bytes, int[] halves, int[] words, boolean transcoded, Content content) {
    static final int[] NO_CELLS = {};

    /** A type's own halves and words. A unit is one block, or 32 floats. */
    PanelLayout(ElementType type, int[] halves, int[] words, Content content) {
        this(type.name(), Math.max(RowFormat.BLOCK, type.blockElements()), NO_CELLS, halves, words, false, content);
    }

    public sealed interface Content {}

    /** F32 has an input per word, F16 one per half, and BF16 two per word. */
    public record Floats(ElementType type) implements Content {}

    /**
     * Each group of inputs is worth {@code scale * (code - zero)}, plus or minus its minimum.
     *
     * @param steps for each four inputs, the fields that make their codes, taken from each byte of a word alike
     * @param table the code that each value of those fields stands for, 16 at most; or empty if they are the code
     * @param bits the codes' width. Eight-bit codes are signed unless {@code zero} is 128
     * @param zero 0 or a power of two
     * @param scales one per group
     * @param minimums one per group, or none
     * @param spreadWord a word that holds one bit per input, and is rearranged to bit s of byte b for input 4s + b; or -1
     */
    public record Codes(
            List<List<Field>> steps,
            List<Integer> table,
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

        /** The table, with this added to each code, once in every 16 bytes: a byte shuffle's operand. */
        public byte[] shuffleTable(int raise, int length) {
            byte[] repeated = new byte[length];
            for (int i = 0; i < length; i++) {
                repeated[i] = (byte) (table.get(i % table.size()) + raise);
            }
            return repeated;
        }
    }

    /** The bits {@code [from, from + width)} of a word, moved to start at bit {@code to}. */
    public record Field(int word, int from, int width, int to) {
        public int sourceMask() {
            return ((1 << width) - 1) << from;
        }

        /** Which bits it fills once it has been moved. */
        public int mask() {
            return ((1 << width) - 1) << to;
        }
    }

    /** A float per row: a cell's, times a small integer plus its bias if there are fields to make one. */
    public record Factor(Cell kind, int cell, List<Field> multiplier, boolean signedMultiplier, int bias) {
        Factor biased(int by) {
            return new Factor(kind, cell, multiplier, signedMultiplier, by);
        }

        public enum Cell {
            /** An exponent e, worth 2^(e - 128). */
            E8M0_BYTE,
            F16_HALF,
            F32_WORD
        }
    }

    /** Whether packing is no more than moving 16-bit and 32-bit cells, as it is for the common types. */
    public boolean onlyMovesHalvesAndWords() {
        return !transcoded && bytes.length == 0 && !(content instanceof Codes codes && codes.spreadWord() >= 0);
    }

    /** What one row takes in one unit. */
    public int rowBytes() {
        return bytes.length + 2 * halves.length + 4 * words.length;
    }

    public int unitBytes(int panelRows) {
        return panelRows * rowBytes();
    }

    public int byteOffset(int cell, int row, int panelRows) {
        return cell * panelRows + row;
    }

    public int halfOffset(int half, int row, int panelRows) {
        return bytes.length * panelRows + 2 * (half * panelRows + row);
    }

    public int wordOffset(int word, int row, int panelRows) {
        return (bytes.length + 2 * halves.length) * panelRows + 4 * (word * panelRows + row);
    }

    /**
     * The same numbers with nothing left to decode: per 32 inputs eight words of byte codes, then float scales, then
     * any float minimums. Many tokens share one unpacking into this.
     *
     * @param unsigned whether signed codes are raised by 128
     */
    public PanelLayout unpacked(boolean unsigned) {
        Codes codes = (Codes) content;
        int groups = 8 / codes.stepsPerGroup();
        int minimums = codes.minimums().isEmpty() ? 0 : groups;
        Codes plain = new Codes(
                IntStream.range(0, 8)
                        .mapToObj(s -> List.of(new Field(s, 0, 8, 0)))
                        .toList(),
                List.of(),
                codes.bits(),
                codes.signed() && unsigned ? 128 : codes.zero(),
                floatWords(8, groups),
                floatWords(8 + groups, minimums),
                codes.subtractsMinimum(),
                -1);
        int[] cells = new int[8 + groups + minimums];
        return new PanelLayout("unpacked " + name, RowFormat.BLOCK, NO_CELLS, NO_CELLS, cells, true, plain);
    }

    private static List<Factor> floatWords(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(word -> new Factor(Factor.Cell.F32_WORD, word, List.of(), false, 0))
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
