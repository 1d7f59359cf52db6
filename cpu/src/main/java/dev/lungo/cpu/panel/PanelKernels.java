package dev.lungo.cpu.panel;

import dev.lungo.graph.ir.RowFormat;
import org.jspecify.annotations.Nullable;

/** The inner loops of products over panels, which an instruction set supplies. {@link PanelProduct} drives them. */
public interface PanelKernels {
    /** Rows in a panel: 16 or 32. */
    int panelRows();

    /** The most tokens that a tile over this layout can take. */
    int maxTileTokens(PanelLayout layout);

    /** The most panels that a tile of this height can multiply side by side. */
    int maxStreams(PanelLayout layout, int tokens);

    /** Whether many streams, each prefetched from far ahead, only hinder this CPU's own prefetcher. */
    default boolean prefersFewStreams() {
        return false;
    }

    /** What {@link #unpacker} makes of a layout of codes, or null if unpacking gains nothing. */
    @Nullable
    PanelLayout unpacked(PanelLayout layout);

    Unpacker unpacker(PanelLayout layout);

    Tile tile(TileShape shape);

    /** A faster way to pack a layout that {@link PanelLayout#onlyMovesHalvesAndWords}, or null if there is none. */
    default @Nullable Transposer transposer(PanelLayout layout) {
        return null;
    }

    /**
     * Everything about a tile that is known before it runs.
     *
     * @param nextBytes how much of the next chunk's weights is fetched for each unit that a tile multiplies
     */
    record TileShape(
            PanelLayout layout,
            RowFormat inputFormat,
            int tokens,
            int inputStrideBytes,
            int outputStrideBytes,
            int prefetchBytes,
            int nextBytes,
            Streams streams) {}

    /** The panels that a tile multiplies side by side, evenly spaced in the matrix. */
    record Streams(int count, int panelsApart, int bytesApart) {
        public static final Streams ONE = new Streams(1, 0, 0);
    }

    /**
     * Multiplies some units of one panel with consecutive tiles of tokens. The initial rows may be the output's.
     * {@code next} is only ever prefetched, so it may be any address.
     */
    interface Tile {
        void run(
                long weights,
                long units,
                long input,
                long tiles,
                long initial,
                long initialStrideBytes,
                long output,
                long next);
    }

    /** Packs a whole panel of rows that have only whole units. */
    interface Transposer {
        void run(long source, long rowBytes, long storedUnitBytes, long units, long panel);
    }

    interface Unpacker {
        void run(long weights, long units, long unpacked);
    }
}
