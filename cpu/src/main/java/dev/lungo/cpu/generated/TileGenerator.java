package dev.lungo.cpu.generated;

import static dev.lungo.cpu.generated.GeneratedPanels.VECTORS;

import dev.lungo.cpu.panel.PanelKernels;
import dev.lungo.cpu.x86.Assembler;
import dev.lungo.cpu.x86.Gpr;
import dev.lungo.cpu.x86.Mem;
import dev.lungo.graph.ir.RowFormat;
import java.util.function.BiConsumer;

/** The loops that every product's tile shares: over tiles of tokens, and within each over the panel's units. */
abstract class TileGenerator {
    final Assembler asm;
    final PanelKernels.TileShape shape;
    final int tokens;
    final int vectorBytes;
    final int streams;
    /** The current unit of the first stream's panel. */
    final Gpr unit;

    private final Gpr blocks;
    private final Gpr weights;
    private final Gpr units;
    private final Gpr input;
    private final Gpr tiles;
    private final Gpr initial;
    private final Gpr initialStride;
    private final Gpr output;
    private final Gpr next;
    private final int unitBytes;

    TileGenerator(Assembler asm, PanelKernels.TileShape shape) {
        this.asm = asm;
        this.shape = shape;
        tokens = shape.tokens();
        streams = shape.streams().count();
        vectorBytes = asm.target().vectorBytes();
        unitBytes = shape.layout().unitBytes(VECTORS * asm.target().lanes());
        weights = asm.argument();
        units = asm.argument();
        input = asm.argument();
        tiles = asm.argument();
        initial = asm.argument();
        initialStride = asm.argument();
        output = asm.argument();
        next = asm.argument();
        unit = asm.register();
        blocks = asm.register();
    }

    /** Takes a running sum's first value. Sums are numbered by stream, then by token, then by vector. */
    abstract void beginSum(int sum, Mem from);

    /** Adds one unit's products to every sum. */
    abstract void multiplyUnit();

    abstract void endSum(int sum, Mem to);

    final void generate() {
        Gpr unitsLeft = asm.register();
        asm.repeat(tiles, () -> {
            for (int t = 0; t < tokens; t++) {
                forEachSum(t, initial.at(0), this::beginSum);
                asm.add(initial, initialStride);
            }
            asm.mov(unit, weights);
            asm.mov(blocks, input);
            asm.mov(unitsLeft, units);
            asm.repeat(unitsLeft, () -> {
                multiplyUnit();
                prefetchNextChunk();
                asm.add(unit, unitBytes);
                asm.add(
                        blocks,
                        shape.layout().inputs()
                                / RowFormat.BLOCK
                                * shape.inputFormat().blockBytes());
            });
            for (int t = 0; t < tokens; t++) {
                forEachSum(t, output.at(t * shape.outputStrideBytes()), this::endSum);
            }
            asm.add(input, tokens * shape.inputStrideBytes());
            asm.add(output, tokens * shape.outputStrideBytes());
        });
    }

    private void prefetchNextChunk() {
        for (int line = 0; line < shape.nextBytes(); line += 64) {
            asm.prefetch(next.at(line));
        }
        if (shape.nextBytes() > 0) {
            asm.add(next, shape.nextBytes());
        }
    }

    private void forEachSum(int token, Mem row, BiConsumer<Integer, Mem> action) {
        for (int stream = 0; stream < streams; stream++) {
            for (int v = 0; v < VECTORS; v++) {
                int vector = stream * shape.streams().panelsApart() * VECTORS + v;
                action.accept((stream * tokens + token) * VECTORS + v, row.plus(vector * vectorBytes));
            }
        }
    }

    /** One of a token's blocks of input within the current unit. */
    final Mem block(int token, int block) {
        return blocks.at(
                token * shape.inputStrideBytes() + block * shape.inputFormat().blockBytes());
    }

    /** Spreads a unit's prefetches evenly over its steps. */
    final void prefetch(Mem unit, int step, int steps) {
        int firstLine = Math.ceilDiv(unitBytes * step / steps, 64);
        int endLine = Math.ceilDiv(unitBytes * (step + 1) / steps, 64);
        for (int line = firstLine; shape.prefetchBytes() > 0 && line < endLine; line++) {
            asm.prefetch(unit.plus(shape.prefetchBytes() + 64 * line));
        }
    }
}
