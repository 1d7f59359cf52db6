package dev.lungo.cpu.generated;

import dev.lungo.cpu.attention.AttentionKernels;
import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.x86.Kernel;
import java.util.Arrays;
import java.util.List;

/** Attention's inner loops as generated code. */
final class GeneratedAttention implements AttentionKernels {
    private static final int MAX_ROWS = 6;

    private final Kernel[] scores = new Kernel[MAX_ROWS];
    private final Kernel[] mix = new Kernel[MAX_ROWS];
    private final Kernel softmax;
    private final Kernel merge;
    private final Kernel finish;

    GeneratedAttention(CodeCache cache, KvLayout layout, float scale) {
        Arrays.setAll(
                scores,
                i -> cache.get(
                        List.of("scores", layout, i, scale),
                        asm -> new AttentionGenerator(asm, layout).scores(i + 1, scale)));
        Arrays.setAll(
                mix, i -> cache.get(List.of("mix", layout, i), asm -> new AttentionGenerator(asm, layout).mix(i + 1)));
        softmax = cache.get(List.of("softmax", layout), asm -> new SoftmaxGenerator(asm, layout).softmax());
        merge = cache.get(List.of("merge", layout), asm -> new SoftmaxGenerator(asm, layout).merge());
        finish = cache.get(List.of("finish", layout), asm -> new SoftmaxGenerator(asm, layout).finish());
    }

    @Override
    public int maxRows() {
        return MAX_ROWS;
    }

    @Override
    public void scores(int rows, long queries, long keys, int pages, long into, long values) {
        scores[rows - 1].call(queries, keys, pages, into, values, 0, 0, 0);
    }

    @Override
    public void softmax(long row, int pages, int skipped, int lastUsed, long partial) {
        softmax.call(row, pages, skipped, lastUsed, partial, 0, 0, 0);
    }

    @Override
    public void mix(int rows, long weights, long values, int positions, long partials) {
        mix[rows - 1].call(weights, values, positions, partials, 0, 0, 0, 0);
    }

    @Override
    public void merge(long running, long later) {
        merge.call(running, later, 0, 0, 0, 0, 0, 0);
    }

    @Override
    public void finish(long partial, long output) {
        finish.call(partial, output, 0, 0, 0, 0, 0, 0);
    }
}
