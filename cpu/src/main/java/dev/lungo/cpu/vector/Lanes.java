package dev.lungo.cpu.vector;

import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The one vector size of this package. No result depends on it.
 *
 * <p>No method in the package takes or returns a vector: the JIT boxes them wherever it declines to inline, and whether
 * it does depends on what it compiled earlier. Loops hand each other their results through memory.
 */
final class Lanes {
    /** The property lets tests run sizes that their CPU lacks. */
    private static final int BITS = Integer.highestOneBit(Math.clamp(
            Integer.getInteger("lungo.vector.bits", FloatVector.SPECIES_PREFERRED.vectorBitSize()), 128, 512));

    static final VectorSpecies<Float> FLOATS = VectorShape.forBitSize(BITS).withLanes(float.class);
    static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    static final VectorSpecies<Short> HALVES = VectorShape.forBitSize(BITS / 2).withLanes(short.class);
    static final VectorSpecies<Byte> BYTES =
            VectorShape.forBitSize(Math.max(64, BITS / 4)).withLanes(byte.class);
    static final int LANES = BITS / Float.SIZE;
    static final int VECTOR_BYTES = BITS / Byte.SIZE;
    static final ByteOrder ORDER = ByteOrder.nativeOrder();

    private Lanes() {}
}
