package dev.lungo.graph.weights;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Some runs of a weight's rows, one after another, and of each the same runs of columns, which are whole blocks. */
public record SlicedWeight(Weight source, List<Run> rowRuns, List<Run> columnRuns) implements Weight {
    public static Weight rowsOf(Weight source, List<Run> runs) {
        return new SlicedWeight(source, runs, List.of(new Run(0, source.columns())));
    }

    public static Weight columnsOf(Weight source, List<Run> runs) {
        return new SlicedWeight(source, List.of(new Run(0, source.rows())), runs);
    }

    @Override
    public String name() {
        return source.name();
    }

    @Override
    public ElementType type() {
        return source.type();
    }

    @Override
    public int rows() {
        return Run.total(rowRuns);
    }

    @Override
    public int columns() {
        return Run.total(columnRuns);
    }

    @Override
    public void read(int firstRow, int rowCount, MemorySegment into) {
        long offset = 0;
        for (Run rows : sourceRows(firstRow, rowCount)) {
            if (columnRuns.equals(List.of(new Run(0, source.columns())))) {
                source.read(rows.first(), rows.count(), into.asSlice(offset));
            } else {
                readColumns(rows, into.asSlice(offset));
            }
            offset += rows.count() * rowBytes();
        }
    }

    @Override
    public void release(int firstRow, int rowCount) {
        sourceRows(firstRow, rowCount).forEach(rows -> source.release(rows.first(), rows.count()));
    }

    private void readColumns(Run rows, MemorySegment into) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment whole = arena.allocate(rows.count() * source.rowBytes(), 64);
            source.read(rows.first(), rows.count(), whole);
            long offset = 0;
            for (int row = 0; row < rows.count(); row++) {
                for (Run columns : columnRuns) {
                    long bytes = type().bytes(columns.count());
                    MemorySegment.copy(
                            whole, row * source.rowBytes() + type().bytes(columns.first()), into, offset, bytes);
                    offset += bytes;
                }
            }
        }
    }

    private List<Run> sourceRows(int firstRow, int rowCount) {
        Objects.checkFromIndexSize(firstRow, rowCount, rows());
        List<Run> found = new ArrayList<>();
        int start = 0;
        for (Run run : rowRuns) {
            int from = Math.max(firstRow, start);
            int end = Math.min(firstRow + rowCount, start + run.count());
            if (from < end) {
                found.add(new Run(run.first() + from - start, end - from));
            }
            start += run.count();
        }
        return found;
    }
}
