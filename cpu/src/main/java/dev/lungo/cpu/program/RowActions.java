package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;

/** The actions that move rows about, or make them from the step, and compute next to nothing. */
final class RowActions {
    private RowActions() {}

    static Action lookup(Node node, Op.Lookup op, Matrix table) {
        long strideBytes = node.output().strideBytes();
        boolean byToken = op.index() == Op.Lookup.Index.TOKEN;
        return new RowLoop(2 * node.output().width()) {
            @Override
            void row(Operands at, long row, int lane) {
                int index = byToken ? at.step().token((int) row) : at.step().position((int) row);
                table.readRow(index, at.output(0) + row * strideBytes);
            }
        };
    }

    static Action lookup(Node node, Op.LookupShard op, Matrix table) {
        long strideBytes = node.output().strideBytes();
        int tokens = op.table().rows();
        return new RowLoop(2 * node.output().width()) {
            @Override
            void row(Operands at, long row, int lane) {
                int index = at.step().token((int) row) - op.firstToken();
                if (index >= 0 && index < tokens) {
                    table.readRow(index, at.output(0) + row * strideBytes);
                } else {
                    Raw.ALL
                            .asSlice(at.output(0) + row * strideBytes, strideBytes)
                            .fill((byte) 0);
                }
            }
        };
    }

    static Action selectSampled(Node node) {
        long strideBytes = node.output().strideBytes();
        return new RowLoop(node.output().width() / 4) {
            @Override
            void row(Operands at, long row, int lane) {
                long source = at.input(0) + at.step().sampledRow((int) row) * strideBytes;
                Raw.copy(source, at.output(0) + row * strideBytes, strideBytes);
            }
        };
    }
}
