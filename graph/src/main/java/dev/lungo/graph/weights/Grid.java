package dev.lungo.graph.weights;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * The points from which IQ blocks choose, as ranks among the type's magnitudes. They are part of the GGUF format, and
 * {@code tools/extract_grids.py} takes them from the {@code gguf} package (MIT licence, © 2023 Georgi Gerganov).
 */
final class Grid {
    static final Grid IQ1 = new Grid("IQ1_S");
    static final Grid IQ2_XXS = new Grid("IQ2_XXS");
    static final Grid IQ2_XS = new Grid("IQ2_XS");
    static final Grid IQ2_S = new Grid("IQ2_S");
    static final Grid IQ3_XXS = new Grid("IQ3_XXS");
    static final Grid IQ3_S = new Grid("IQ3_S");

    /** All points' ranks in order, one per byte. */
    private final int[] fours;

    private Grid(String name) {
        byte[] nibbles;
        try (InputStream in = requireNonNull(Grid.class.getResourceAsStream(name + ".grid"), name)) {
            nibbles = in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        fours = new int[nibbles.length / 2];
        for (int i = 0; i < 2 * nibbles.length; i++) {
            fours[i / 4] |= (nibbles[i / 2] >> (4 * (i % 2)) & 15) << (8 * (i % 4));
        }
    }

    /** A point of eight elements. */
    long eight(int index) {
        return twoFours(2 * index, 2 * index + 1);
    }

    /** Two points of four. */
    long twoFours(int first, int second) {
        return fours[first] | (long) fours[second] << 32;
    }
}
