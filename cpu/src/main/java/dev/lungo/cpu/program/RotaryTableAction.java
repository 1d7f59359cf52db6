package dev.lungo.cpu.program;

import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.ir.Node;
import dev.lungo.graph.ir.Rope;

/** The sines and cosines of a step's positions, which every layer then shares. */
final class RotaryTableAction extends RowLoop {
    private static final double QUARTER_TURN = Math.PI / 2;

    private final Rope rope;
    private final long strideBytes;

    RotaryTableAction(Node node, Rope rope) {
        super(50 * rope.frequencies().length);
        this.rope = rope;
        strideBytes = node.output().strideBytes();
    }

    @Override
    void row(Operands at, long row, int lane) {
        long table = at.output(0) + row * strideBytes;
        int sines = rope.rotatedElements();
        for (int pair = 0; pair < rope.frequencies().length; pair++) {
            // Rounded to a float, as the angles were in training.
            float angle = at.step().position((int) row) * rope.frequencies()[pair];
            float cosine = (float) sine(angle + QUARTER_TURN) * rope.magnitude();
            float sine = (float) sine(angle) * rope.magnitude();
            int first = rope.pairing() == Rope.Pairing.NEIGHBOURS ? 2 * pair : pair;
            Raw.putFloat(table, first, cosine);
            Raw.putFloat(table, rope.partner(first), cosine);
            Raw.putFloat(table, sines + first, -sine);
            Raw.putFloat(table, sines + rope.partner(first), sine);
        }
    }

    /** Taylor's series. Math.sin may change its last bit once it is compiled, and StrictMath.sin allocates. */
    private static double sine(double angle) {
        double halfTurns = Math.rint(angle / Math.PI);
        double x = angle - halfTurns * Math.PI;
        double series = 1;
        for (int n = 14; n > 0; n -= 2) {
            series = 1 - series * (x * x / (n * (n + 1)));
        }
        return (long) halfTurns % 2 == 0 ? x * series : -x * series;
    }
}
