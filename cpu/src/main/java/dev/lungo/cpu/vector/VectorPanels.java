package dev.lungo.cpu.vector;

import static dev.lungo.cpu.vector.MultiplyAdd.WIDTH;

import dev.lungo.cpu.panel.PanelKernels;
import dev.lungo.cpu.panel.PanelLayout;
import dev.lungo.cpu.panel.PanelLayout.Codes;
import dev.lungo.cpu.panel.PanelLayout.Floats;
import dev.lungo.graph.weights.ElementType;
import org.jspecify.annotations.Nullable;

/** Tiles that decode a few inputs of a panel at a time, and multiply all their tokens with those. */
final class VectorPanels implements PanelKernels {
    @Override
    public int panelRows() {
        return WIDTH;
    }

    /** Tiles of one leave no remainder, so all of a task's tokens arrive in one call and share its decoding. */
    @Override
    public int maxTileTokens(PanelLayout layout) {
        return 1;
    }

    @Override
    public int maxStreams(PanelLayout layout, int tokens) {
        return 1;
    }

    @Override
    public @Nullable PanelLayout unpacked(PanelLayout layout) {
        return null;
    }

    @Override
    public Unpacker unpacker(PanelLayout layout) {
        throw new IllegalArgumentException(layout + " has no unpacked form: these tiles decode it themselves.");
    }

    @Override
    public Tile tile(TileShape shape) {
        return switch (shape.layout().content()) {
            case Codes codes -> new CodeTile(shape, codes);
            case Floats(ElementType type) -> new FloatTile(shape, type);
        };
    }
}
