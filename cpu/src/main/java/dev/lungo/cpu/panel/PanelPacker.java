package dev.lungo.cpu.panel;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.weights.ElementType;

/** Transposes rows, as a file stores them, into a panel. */
final class PanelPacker {
    private PanelPacker() {}

    static void pack(ElementType type, long source, long rowBytes, int rows, int panelRows, long panel) {
        PanelLayout layout = PanelLayouts.of(type);
        if (layout.transcoded()) {
            new PanelTranscoder(type, layout, panelRows).transcode(source, rowBytes, rows, panel);
            return;
        }
        long storedUnitBytes = type.bytes(layout.inputs());
        int spreadWord = layout.content() instanceof PanelLayout.Codes codes ? codes.spreadWord() : -1;
        int[] bytes = layout.bytes();
        int[] halves = layout.halves();
        int[] words = layout.words();
        long unit = panel;
        for (long start = 0; start < rowBytes; start += storedUnitBytes) {
            for (int i = 0; i < bytes.length; i++) {
                gatherBytes(source + start + bytes[i], rowBytes, rows, unit + layout.byteOffset(i, 0, panelRows));
            }
            // Only a row of floats can end inside a unit.
            long left = rowBytes - start;
            for (int i = 0; i < halves.length && halves[i] < left; i++) {
                gatherHalves(source + start + halves[i], rowBytes, rows, unit + layout.halfOffset(i, 0, panelRows), 2);
            }
            for (int i = 0; i < words.length && words[i] < left; i++) {
                long from = source + start + words[i];
                long to = unit + layout.wordOffset(i, 0, panelRows);
                if (left - words[i] < 4) {
                    gatherHalves(from, rowBytes, rows, to, 4);
                } else if (i == spreadWord) {
                    gatherSpread(from, rowBytes, rows, to);
                } else {
                    gatherWords(from, rowBytes, rows, to);
                }
            }
            unit += layout.unitBytes(panelRows);
        }
    }

    private static void gatherBytes(long from, long rowBytes, int rows, long to) {
        for (int row = 0; row < rows; row++) {
            Raw.putByte(to + row, Raw.getByte(from + row * rowBytes));
        }
    }

    private static void gatherHalves(long from, long rowBytes, int rows, long to, long cellBytes) {
        for (int row = 0; row < rows; row++) {
            Raw.putShort(to + cellBytes * row, Raw.getShort(from + row * rowBytes));
        }
    }

    private static void gatherWords(long from, long rowBytes, int rows, long to) {
        for (int row = 0; row < rows; row++) {
            Raw.putInt(to + 4L * row, Raw.getInt(from + row * rowBytes));
        }
    }

    private static void gatherSpread(long from, long rowBytes, int rows, long to) {
        for (int row = 0; row < rows; row++) {
            int bits = Raw.getInt(from + row * rowBytes);
            Raw.putInt(
                    to + 4L * row,
                    everyFourth(bits)
                            | everyFourth(bits >>> 1) << 8
                            | everyFourth(bits >>> 2) << 16
                            | everyFourth(bits >>> 3) << 24);
        }
    }

    /** Bits 0, 4, ... 28 as one byte. Integer.compress is slow until the JIT compiles it, and on older AMD cores. */
    private static int everyFourth(int bits) {
        int single = bits & 0x11111111;
        int pairs = (single | single >>> 3) & 0x03030303;
        int nibbles = (pairs | pairs >>> 6) & 0x000f000f;
        return (nibbles | nibbles >>> 12) & 0xff;
    }
}
