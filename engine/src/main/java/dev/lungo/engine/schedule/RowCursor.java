package dev.lungo.engine.schedule;

import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.graph.backend.Program;

/** Stands for each of a step's sampled rows in turn, so that delivering them allocates nothing. */
final class RowCursor implements LogitsRow {
    private final Program program;
    private final float[] all;
    private int row;

    RowCursor(Program program, int vocabulary) {
        this.program = program;
        all = new float[vocabulary];
    }

    LogitsRow at(int sampledRow) {
        row = sampledRow;
        return this;
    }

    @Override
    public float[] readAll() {
        program.readLogits(row, all);
        return all;
    }

    @Override
    public int mostLikeliest() {
        return program.mostLikeliest();
    }

    @Override
    public void readLikeliest(int vocabulary, int count, int[] tokens, float[] logits) {
        program.readLikeliest(row, vocabulary, count, tokens, logits);
    }
}
