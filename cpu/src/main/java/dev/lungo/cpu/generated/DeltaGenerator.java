package dev.lungo.cpu.generated;

import static dev.lungo.cpu.x86.VectorOp.VFMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VFNMADD231PS;
import static dev.lungo.cpu.x86.VectorOp.VMULPS;

import dev.lungo.cpu.kernel.DeltaKernels;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Vec;
import dev.lungo.cpu.x86.Vecs;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.RowFormat;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * {@link DeltaKernels.Update}. A matrix's columns do not depend on each other, so it is kept in strips of four vectors,
 * and each strip stays in the first-level cache while all tokens pass through it. No sum crosses lanes.
 */
final class DeltaGenerator {
    private static final int VECTORS = 4;

    private final Assembler asm;
    private final DeltaShape shape;
    private final int lanes;
    private final int vectorBytes;
    private final Gpr strip;
    private final Gpr tokens;
    private final Gpr row;
    private final Gpr value;
    private final Gpr gates;
    private final Gpr output;
    private final Gpr tokensLeft;
    private final Gpr element;
    private final Gpr matrixRow;
    private final Vecs sums;
    private final Vecs changes;
    private final Vec decay;
    private final Vec key;
    private final Vec query;
    private final Vec x;

    DeltaGenerator(Assembler asm, DeltaShape shape) {
        this.asm = asm;
        this.shape = shape;
        lanes = asm.target().lanes();
        vectorBytes = asm.target().vectorBytes();
        strip = asm.argument();
        tokens = asm.argument();
        row = asm.argument();
        value = asm.argument();
        gates = asm.argument();
        output = asm.argument();
        tokensLeft = asm.register();
        element = asm.register();
        matrixRow = asm.register();
        sums = asm.borrow("sum", VECTORS);
        changes = asm.borrow("change", VECTORS);
        decay = asm.borrow("decay");
        key = asm.borrow("key");
        query = asm.borrow("query");
        x = asm.borrow("x");
    }

    void generate() {
        List<Gpr> pointers = List.of(row, value, gates, output);
        int rowBytes = DeltaKernels.rowBytes(shape);
        int[] strides = {rowBytes, rowBytes, DeltaKernels.GATE_BYTES, RowFormat.F32.strideBytes(shape.valueWidth())};
        for (int first = 0; first < shape.valueSize(); first += VECTORS * lanes) {
            int column = first;
            asm.mov(tokensLeft, tokens);
            asm.repeat(tokensLeft, () -> {
                recall(column);
                update(column);
                for (int i = 0; i < strides.length; i++) {
                    asm.add(pointers.get(i), strides[i]);
                }
            });
            for (int i = 0; i < strides.length; i++) {
                asm.multiply(element, tokens, -strides[i]);
                asm.add(pointers.get(i), element);
            }
            asm.add(strip, stripBytes());
        }
    }

    /** change = strength * (v - decay * k S) */
    private void recall(int column) {
        sumOverKey(
                () -> {
                    // In a decoding step the matrix comes from memory, and the next strip can arrive meanwhile.
                    for (int line = 0; line < VECTORS * vectorBytes; line += 64) {
                        asm.prefetch(matrixRow.at(stripBytes() + line));
                    }
                },
                v -> asm.emit(VFMADD231PS, sums.get(v), key, matrixRow.at(v * vectorBytes)));
        asm.broadcast(decay, gates.at(0));
        asm.broadcast(x, gates.at(4));
        for (int v = 0; v < VECTORS; v++) {
            asm.load(changes.get(v), value.at(4 * column + v * vectorBytes), shape.valueSize() - column - v * lanes);
            asm.emit(VFNMADD231PS, changes.get(v), decay, sums.get(v));
            asm.emit(VMULPS, changes.get(v), changes.get(v), x);
        }
    }

    /** S = decay * S + k change, and then q S. */
    private void update(int column) {
        sumOverKey(() -> asm.broadcast(query, row.at(element, 0)), v -> {
            asm.emit(VMULPS, x, decay, matrixRow.at(v * vectorBytes));
            asm.emit(VFMADD231PS, x, key, changes.get(v));
            asm.store(matrixRow.at(v * vectorBytes), x);
            asm.emit(VFMADD231PS, sums.get(v), query, x);
        });
        for (int v = 0; v < VECTORS && column + v * lanes < shape.valueSize(); v++) {
            asm.store(output.at(4 * column + v * vectorBytes), sums.get(v), shape.valueSize() - column - v * lanes);
        }
    }

    private void sumOverKey(Runnable beginRow, IntConsumer vector) {
        IntStream.range(0, VECTORS).forEach(v -> asm.zero(sums.get(v)));
        asm.mov(matrixRow, strip);
        asm.forRange(element, 4 * shape.keySize(), 4, () -> {
            asm.broadcast(key, row.at(element, 4 * shape.keySize()));
            beginRow.run();
            IntStream.range(0, VECTORS).forEach(vector);
            asm.add(matrixRow, VECTORS * vectorBytes);
        });
    }

    private int stripBytes() {
        return shape.keySize() * VECTORS * vectorBytes;
    }
}
