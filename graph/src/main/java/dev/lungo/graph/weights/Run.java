package dev.lungo.graph.weights;

import java.util.List;

/** Consecutive rows or columns. */
public record Run(int first, int count) {
    public static int total(List<Run> runs) {
        int total = 0;
        for (int i = 0; i < runs.size(); i++) {
            total += runs.get(i).count;
        }
        return total;
    }

    public int end() {
        return first + count;
    }
}
