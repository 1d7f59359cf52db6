package dev.lungo.cpu.generated;

import static java.util.Objects.requireNonNull;

import dev.lungo.cpu.panel.PanelKernels;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.x86.Kernel;
import dev.lungo.cpu.x86.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Generated tiles. A panel is two vectors wide. */
record GeneratedPanels(Target target, CodeCache cache) implements PanelKernels {
    static final int VECTORS = 2;

    @Override
    public int panelRows() {
        return VECTORS * target.lanes();
    }

    @Override
    public int maxTileTokens(PanelLayout layout) {
        return switch (layout.content()) {
            case PanelLayout.Floats _ -> target.avx512() ? 8 : 6;
            case PanelLayout.Codes codes -> target.avx512() ? 6 : codes.signed() ? 4 : 5;
        };
    }

    /** Float sums need registers. Those of codes can lie on the stack. */
    @Override
    public int maxStreams(PanelLayout layout, int tokens) {
        return layout.content() instanceof PanelLayout.Floats ? Math.min(4, maxTileTokens(layout) / tokens) : 4;
    }

    @Override
    public boolean prefersFewStreams() {
        return target.zen4();
    }

    @Override
    public @Nullable PanelLayout unpacked(PanelLayout layout) {
        return layout.content() instanceof PanelLayout.Codes ? layout.unpacked(target.vnni()) : null;
    }

    @Override
    public Unpacker unpacker(PanelLayout layout) {
        Kernel kernel =
                cache.get(layout, asm -> new CodeUnpacker(asm, layout).generate(requireNonNull(unpacked(layout))));
        return (weights, units, unpacked) -> kernel.call(weights, units, unpacked, 0, 0, 0, 0, 0);
    }

    @Override
    public Transposer transposer(PanelLayout layout) {
        Kernel kernel = cache.get(List.of("pack", layout), asm -> PackGenerator.generate(asm, layout, panelRows()));
        return (source, rowBytes, storedUnitBytes, units, panel) ->
                kernel.call(source, rowBytes, storedUnitBytes, units, panel, 0, 0, 0);
    }

    @Override
    public Tile tile(TileShape shape) {
        Kernel kernel = cache.get(
                shape,
                asm -> (shape.layout().content() instanceof PanelLayout.Floats floats
                                ? new FloatTileGenerator(asm, shape, floats.type())
                                : new CodeTileGenerator(asm, shape))
                        .generate());
        return (weights, units, input, tiles, initial, initialStrideBytes, output, next) ->
                kernel.call(weights, units, input, tiles, initial, initialStrideBytes, output, next);
    }
}
