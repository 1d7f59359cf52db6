package dev.lungo.cpu.panel;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Factor;
import dev.lungo.cpu.panel.PanelLayout.Field;
import dev.lungo.graph.weights.CodedBlocks;
import dev.lungo.graph.weights.ElementType;
import java.util.Arrays;
import java.util.List;

/** Takes blocks apart, and puts each code, scale and multiplier where a layout says that kernels will find it. */
final class PanelTranscoder {
    private static final int EACH_BYTE = 0x01010101;

    private final ElementType type;
    private final PanelLayout layout;
    private final int panelRows;
    private final Field[][] steps;
    private final List<Factor> scales;
    /** One row's part of the current unit. */
    private final int[] words;

    /** For one thread. */
    PanelTranscoder(ElementType type, PanelLayout layout, int panelRows) {
        this.type = type;
        this.layout = layout;
        this.panelRows = panelRows;
        Codes codes = (Codes) layout.content();
        steps = new Field[codes.steps().size()][];
        Arrays.setAll(steps, step -> codes.steps().get(step).toArray(new Field[0]));
        scales = codes.scales();
        words = new int[layout.words().length];
    }

    void transcode(long source, long rowBytes, int rows, long panel) {
        long unit = panel;
        for (long start = 0; start < rowBytes; start += type.blockBytes()) {
            for (int row = 0; row < rows; row++) {
                Arrays.fill(words, 0);
                placeCodes(source + row * rowBytes + start);
                placeScales(source + row * rowBytes + start, unit, row);
                for (int word = 0; word < words.length; word++) {
                    Raw.putInt(unit + layout.wordOffset(word, row, panelRows), words[word]);
                }
            }
            unit += layout.unitBytes(panelRows);
        }
    }

    private void placeCodes(long block) {
        for (int run = 0; run < steps.length / 2; run++) {
            long eight = CodedBlocks.codes(type, Raw.ALL, block, run);
            for (Field field : steps[2 * run]) {
                place((int) eight, field, EACH_BYTE);
            }
            for (Field field : steps[2 * run + 1]) {
                place((int) (eight >>> 32), field, EACH_BYTE);
            }
        }
    }

    private void placeScales(long block, long unit, int row) {
        int groupInputs = layout.inputs() / scales.size();
        for (int group = 0; group < scales.size(); group++) {
            Factor factor = scales.get(group);
            float scale = CodedBlocks.scale(type, Raw.ALL, block, group * groupInputs);
            if (factor.kind() == Factor.Cell.F32_WORD) {
                words[factor.cell()] = Float.floatToRawIntBits(scale);
            } else {
                Raw.putShort(unit + layout.halfOffset(factor.cell(), row, panelRows), Float.floatToFloat16(scale));
            }
            int multiplier = CodedBlocks.multiplier(type, Raw.ALL, block, group * groupInputs);
            for (int i = 0; i < factor.multiplier().size(); i++) {
                place(multiplier - factor.bias(), factor.multiplier().get(i), 1);
            }
        }
    }

    private void place(int value, Field field, int repeat) {
        words[field.word()] |= (value & field.mask() * repeat) >>> field.to() << field.from();
    }
}
