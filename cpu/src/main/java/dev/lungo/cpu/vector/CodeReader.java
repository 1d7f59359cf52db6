package dev.lungo.cpu.vector;

import static dev.lungo.cpu.memory.Raw.ALL;
import static dev.lungo.cpu.vector.Lanes.BYTES;
import static dev.lungo.cpu.vector.Lanes.FLOATS;
import static dev.lungo.cpu.vector.Lanes.INTS;
import static dev.lungo.cpu.vector.Lanes.LANES;
import static dev.lungo.cpu.vector.Lanes.ORDER;
import static dev.lungo.cpu.vector.Lanes.VECTOR_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.ROW_BYTES;
import static dev.lungo.cpu.vector.MultiplyAdd.WIDTH;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.B2I;
import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.XOR;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Factor;
import dev.lungo.cpu.panel.PanelLayout.Field;
import java.util.List;
import java.util.stream.Gatherers;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorSpecies;

/** Reads the units of any layout of {@link Codes}. A unit's address may be advanced to a later vector of rows. */
final class CodeReader {
    private static final int EACH_BYTE = 0x01010101;
    private static final Field NO_BITS = new Field(0, 0, 0, 0);
    private static final VectorSpecies<Byte> TABLE = INTS.withLanes(byte.class);

    /** The fields of four inputs, laid flat for the inner loop. Low and high are their words' offsets in a unit. */
    private record Step(int low, int lowFrom, int lowMask, int high, int highFrom, int highTo, int highMask) {}

    private final PanelLayout layout;

    /** By group. */
    private final Step[][] steps;

    /** Flipping its top bit makes a signed code an unsigned one that is 128 higher. */
    private final int flip;

    private final int zero;

    /** A vector of unsigned codes by their bits, or empty. */
    private final byte[] table;

    CodeReader(PanelLayout layout, Codes codes) {
        this.layout = layout;
        steps = codes.steps().stream()
                .gather(Gatherers.windowFixed(codes.stepsPerGroup()))
                .map(group -> group.stream().map(this::step).toArray(Step[]::new))
                .toArray(Step[][]::new);
        table = codes.shuffleTable(codes.signed() ? 128 : 0, codes.table().isEmpty() ? 0 : VECTOR_BYTES);
        flip = codes.signed() && table.length == 0 ? 0x80808080 : 0;
        zero = codes.signed() ? 128 : codes.zero();
    }

    private Step step(List<Field> fields) {
        Field low = fields.getFirst();
        if (fields.size() > 2 || low.to() != 0) {
            throw new IllegalArgumentException(layout + " must give a code as its low bits, then at most one field.");
        }
        Field high = fields.size() == 2 ? fields.getLast() : NO_BITS;
        return new Step(
                layout.wordOffset(low.word(), 0, WIDTH),
                low.from(),
                low.mask() * EACH_BYTE,
                layout.wordOffset(high.word(), 0, WIDTH),
                high.from(),
                high.to(),
                high.mask() * EACH_BYTE);
    }

    /** One vector of rows: writes a group's codes, less their zero, as floats by [input][row]. */
    void widen(int group, long unit, long output) {
        long to = output;
        for (Step step : steps[group]) {
            IntVector four = IntVector.fromMemorySegment(INTS, ALL, unit + step.low, ORDER)
                    .lanewise(LSHR, step.lowFrom)
                    .and(step.lowMask)
                    .lanewise(XOR, flip);
            if (step.highMask != 0) {
                four = four.or(IntVector.fromMemorySegment(INTS, ALL, unit + step.high, ORDER)
                        .lanewise(LSHR, step.highFrom)
                        .lanewise(LSHL, step.highTo)
                        .and(step.highMask));
            }
            if (table.length > 0) {
                four = four.reinterpretAsBytes()
                        .selectFrom(ByteVector.fromArray(TABLE, table, 0))
                        .reinterpretAsInts();
            }
            four.and(0xff).sub(zero).convert(I2F, 0).intoMemorySegment(ALL, to, ORDER);
            four.lanewise(LSHR, 8).and(0xff).sub(zero).convert(I2F, 0).intoMemorySegment(ALL, to + ROW_BYTES, ORDER);
            four.lanewise(LSHR, 16)
                    .and(0xff)
                    .sub(zero)
                    .convert(I2F, 0)
                    .intoMemorySegment(ALL, to + 2 * ROW_BYTES, ORDER);
            four.lanewise(LSHR, 24).sub(zero).convert(I2F, 0).intoMemorySegment(ALL, to + 3 * ROW_BYTES, ORDER);
            to += 4 * ROW_BYTES;
        }
    }

    /** One vector of rows: writes, as floats, the dot products of those same numbers with one token's bytes. */
    void dot(int group, long unit, long input, long output) {
        IntVector sum = IntVector.zero(INTS);
        long from = input;
        for (Step step : steps[group]) {
            IntVector four = IntVector.fromMemorySegment(INTS, ALL, unit + step.low, ORDER)
                    .lanewise(LSHR, step.lowFrom)
                    .and(step.lowMask)
                    .lanewise(XOR, flip);
            if (step.highMask != 0) {
                four = four.or(IntVector.fromMemorySegment(INTS, ALL, unit + step.high, ORDER)
                        .lanewise(LSHR, step.highFrom)
                        .lanewise(LSHL, step.highTo)
                        .and(step.highMask));
            }
            if (table.length > 0) {
                four = four.reinterpretAsBytes()
                        .selectFrom(ByteVector.fromArray(TABLE, table, 0))
                        .reinterpretAsInts();
            }
            ShortVector codes = four.reinterpretAsShorts();
            ShortVector bytes =
                    IntVector.broadcast(INTS, ALL.get(JAVA_INT_UNALIGNED, from)).reinterpretAsShorts();
            ShortVector even = codes.and((short) 0xff)
                    .sub((short) zero)
                    .mul(bytes.lanewise(LSHL, 8).lanewise(ASHR, 8));
            ShortVector odd = codes.lanewise(LSHR, 8).sub((short) zero).mul(bytes.lanewise(ASHR, 8));
            // Two products of at most 128 * 127 fit 16 bits.
            IntVector pairs = even.add(odd).reinterpretAsInts();
            sum = sum.add(pairs.lanewise(ASHR, 16).add(pairs.lanewise(LSHL, 16).lanewise(ASHR, 16)));
            from += 4;
        }
        sum.convert(I2F, 0).intoMemorySegment(ALL, output, ORDER);
    }

    /** Writes the factor of every row of the panel. */
    void factor(Factor factor, long unit, long output) {
        switch (factor.kind()) {
            case E8M0_BYTE -> powersOfTwo(unit + layout.byteOffset(factor.cell(), 0, WIDTH), output);
            case F16_HALF -> Runs.widenHalves(unit + layout.halfOffset(factor.cell(), 0, WIDTH), output, WIDTH);
            case F32_WORD -> Raw.copy(unit + layout.wordOffset(factor.cell(), 0, WIDTH), output, ROW_BYTES);
        }
        for (int at = 0; at < ROW_BYTES && !factor.multiplier().isEmpty(); at += VECTOR_BYTES) {
            multiply(factor.multiplier(), factor.signedMultiplier() ? 24 : 0, factor.bias(), unit + at, output + at);
        }
    }

    /** The larger bits are right: the second term wins only for the two subnormals. Words follow the bytes read. */
    private static void powersOfTwo(long exponents, long output) {
        for (int row = 0; row < WIDTH; row += LANES) {
            IntVector exponent = ((IntVector) ByteVector.fromMemorySegment(BYTES, ALL, exponents + row, ORDER)
                            .convertShape(B2I, INTS, 0))
                    .and(0xff);
            exponent.sub(1)
                    .lanewise(LSHL, 23)
                    .max(exponent.add(1).lanewise(LSHL, 21))
                    .intoMemorySegment(ALL, output + 4L * row, ORDER);
        }
    }

    private void multiply(List<Field> fields, int signShift, int bias, long unit, long factors) {
        IntVector bits = IntVector.zero(INTS);
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            bits = bits.or(
                    IntVector.fromMemorySegment(INTS, ALL, unit + layout.wordOffset(field.word(), 0, WIDTH), ORDER)
                            .lanewise(LSHR, field.from())
                            .lanewise(LSHL, field.to())
                            .and(field.mask()));
        }
        fromMemorySegment(FLOATS, ALL, factors, ORDER)
                .mul(bits.lanewise(LSHL, signShift)
                        .lanewise(ASHR, signShift)
                        .add(bias)
                        .convert(I2F, 0))
                .intoMemorySegment(ALL, factors, ORDER);
    }
}
