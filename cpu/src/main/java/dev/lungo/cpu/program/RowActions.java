package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.Matrix;
import dev.lungo.cpu.kernel.RowKernel;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Pooling;
import dev.lungo.graph.weights.Run;
import java.util.List;

/** The actions that move rows about, or make them from the step, and compute next to nothing. */
final class RowActions {
    private RowActions() {}

    static Action lookup(Node node, Op.Lookup op, Matrix table) {
        long strideBytes = node.output().strideBytes();

        return new RowLoop(2 * node.output().width()) {
            @Override
            void row(Operands at, long row, int lane) {
                int index = switch (op.index()) {
                    case TOKEN -> at.step().token((int) row);
                    case POSITION -> at.step().position((int) row);
                    case SEGMENT ->
                        Math.min(at.step().segment((int) row), op.table().rows() - 1);
                };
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
                    Raw.clear(at.output(0) + row * strideBytes, strideBytes);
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

    static Action columns(Node node, List<Run> runs) {
        long inputStrideBytes = node.input().strideBytes();
        long outputStrideBytes = node.output().strideBytes();
        return new RowLoop(node.output().width() / 4) {
            @Override
            void row(Operands at, long row, int lane) {
                copyColumns(at.input(0) + row * inputStrideBytes, runs, at.output(0) + row * outputStrideBytes);
            }
        };
    }

    /** Puts some of a row's columns side by side, and gives the address after them. */
    static long copyColumns(long row, List<Run> runs, long output) {
        long to = output;
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            Raw.copy(row + 4L * run.first(), to, 4L * run.count());
            to += 4L * run.count();
        }
        return to;
    }

    static Action pool(Node node, Pooling pooling, RowKernel addScaled, int lanes) {
        long strideBytes = node.output().strideBytes();
        return new RowLoop(8 * node.output().width()) {
            @Override
            public long workspaceBytes() {
                return 64L * lanes;
            }

            @Override
            void row(Operands at, long row, int lane) {
                int last = at.step().sampledRow((int) row);
                int first = last;
                while (first > 0 && at.step().position(first) > 0) {
                    first--;
                }
                int count = pooling == Pooling.MEAN ? last - first + 1 : 1;
                long share = at.workspace() + 64L * lane;
                long output = at.output(0) + row * strideBytes;
                Raw.putFloat(share, 1f / count);
                Raw.clear(output, strideBytes);
                for (int i = first; i < first + count; i++) {
                    addScaled.run(output, at.input(0) + i * strideBytes, share);
                }
            }
        };
    }
}
