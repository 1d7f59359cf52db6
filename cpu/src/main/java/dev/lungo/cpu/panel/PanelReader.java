package dev.lungo.cpu.panel;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Factor;
import dev.lungo.cpu.panel.PanelLayout.Field;
import dev.lungo.cpu.panel.PanelLayout.Floats;
import dev.lungo.graph.weights.CodedBlocks;
import dev.lungo.graph.weights.ElementType;
import java.util.List;

/** Decodes one row of a panel, so that a tied embedding needs no second copy. */
record PanelReader(PanelLayout layout, int panelRows) {
    void read(long panel, int row, int columns, long output) {
        long unit = panel;
        for (int start = 0; start < columns; start += layout.inputs()) {
            switch (layout.content()) {
                case Floats(ElementType type) -> {
                    for (int i = 0; i < Math.min(layout.inputs(), columns - start); i++) {
                        Raw.putFloat(output, start + i, element(type, unit, row, i));
                    }
                }
                case Codes codes -> decode(codes, unit, row, output + 4L * start);
            }
            unit += layout.unitBytes(panelRows);
        }
    }

    private float element(ElementType type, long unit, int row, int input) {
        return switch (type) {
            case F16 -> half(unit, input, row);
            case BF16 -> Float.intBitsToFloat(word(unit, input / 2, row) >>> (16 * (input % 2)) << 16);
            default -> Float.intBitsToFloat(word(unit, input, row));
        };
    }

    private void decode(Codes codes, long unit, int row, long output) {
        int steps = codes.stepsPerGroup();
        for (int group = 0; group < codes.scales().size(); group++) {
            float scale = factor(codes.scales().get(group), unit, row);
            float minimum =
                    codes.minimums().isEmpty() ? 0 : factor(codes.minimums().get(group), unit, row);
            float base = codes.subtractsMinimum() ? -minimum : minimum;
            for (int step = group * steps; step < (group + 1) * steps; step++) {
                int four = gather(codes.steps().get(step), 0x01010101, unit, row);
                for (int b = 0; b < 4; b++) {
                    int code = code(codes, four >>> (8 * b) & 0xff);
                    Raw.putFloat(output, 4 * step + b, scale * (code - codes.zero()) + base);
                }
            }
        }
    }

    private static int code(Codes codes, int bits) {
        if (!codes.table().isEmpty()) {
            return codes.table().get(bits);
        }
        return codes.signed() ? (byte) bits : bits;
    }

    private float factor(Factor factor, long unit, int row) {
        float value = switch (factor.kind()) {
            case E8M0_BYTE ->
                CodedBlocks.halvedE8m0(Raw.getByte(unit + layout.byteOffset(factor.cell(), row, panelRows)) & 0xff);
            case F16_HALF -> half(unit, factor.cell(), row);
            case F32_WORD -> Float.intBitsToFloat(word(unit, factor.cell(), row));
        };
        if (factor.multiplier().isEmpty()) {
            return value;
        }
        int multiplier = gather(factor.multiplier(), 1, unit, row);
        return value * ((factor.signedMultiplier() ? (byte) multiplier : multiplier) + factor.bias());
    }

    /** @param repeat has a 1 at the start of each place from which the fields are taken */
    private int gather(List<Field> fields, int repeat, long unit, int row) {
        int result = 0;
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            result |= word(unit, field.word(), row) >>> field.from() << field.to() & field.mask() * repeat;
        }
        return result;
    }

    private float half(long unit, int half, int row) {
        return Float.float16ToFloat(Raw.getShort(unit + layout.halfOffset(half, row, panelRows)));
    }

    private int word(long unit, int word, int row) {
        return Raw.getInt(unit + layout.wordOffset(word, row, panelRows));
    }
}
