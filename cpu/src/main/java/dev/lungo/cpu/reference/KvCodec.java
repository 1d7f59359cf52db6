package dev.lungo.cpu.reference;

import static dev.lungo.graph.backend.KvType.BLOCK;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.cpu.kernel.KvWriter;
import dev.lungo.cpu.memory.Raw;
import dev.lungo.graph.backend.KvType;

/** The definition of each {@link KvType}. Every writer must give exactly these bytes. */
public final class KvCodec implements KvWriter {
    /**
     * The most that a byte times an F16 scale can be. A block with more, or with a NaN, is stored as all ones, which
     * makes its scale NaN. An infinite scale could make a score -infinity, and the key would be ignored in silence.
     */
    public static final float LARGEST_PEAK = 127 * 65504f;

    private final KvLayout layout;

    KvCodec(KvLayout layout) {
        this.layout = layout;
    }

    @Override
    public void write(long key, long value, long keyDestination, long valueDestination) {
        int keyStride = layout.keyElementStrideBytes();
        int valueStride = layout.type().bytes();
        for (int block = 0; block * BLOCK < layout.headSize(); block++) {
            put(key, block, layout.headSize(), keyDestination, keyStride, layout.keyScale(keyDestination, block));
            long valueScale = valueDestination + layout.valueScaleOffset(block);
            put(value, block, layout.paddedHeadSize(), valueDestination, valueStride, valueScale);
        }
    }

    /** What element {@code i} of the key at this address is worth. */
    double key(long key, int i) {
        return get(key + (long) i * layout.keyElementStrideBytes(), layout.keyScale(key, i / BLOCK));
    }

    double value(long value, int i) {
        return get(value + (long) i * layout.type().bytes(), value + layout.valueScaleOffset(i / BLOCK));
    }

    /** One block of a head that is stored as {@code size} elements. */
    private void put(long floats, int block, int size, long first, int strideBytes, long scale) {
        int end = Math.min(size, (block + 1) * BLOCK);
        float peak = 0;
        if (layout.type() == KvType.Q8_0) {
            for (int i = block * BLOCK; i < end; i++) {
                peak = Math.max(peak, Math.abs(element(floats, i)));
            }
            Raw.putShort(scale, peak <= LARGEST_PEAK ? Float.floatToFloat16(peak / 127) : -1);
        }
        float inverse = 127 / Math.max(peak, RowCodec.SMALLEST_PEAK);
        for (int i = block * BLOCK; i < end; i++) {
            long address = first + (long) i * strideBytes;
            float x = element(floats, i);
            switch (layout.type()) {
                case F32 -> Raw.putFloat(address, x);
                case F16 -> Raw.putShort(address, Float.floatToFloat16(x));
                case Q8_0 -> Raw.putByte(address, peak <= LARGEST_PEAK ? (byte) Math.rint(x * inverse) : -1);
            }
        }
    }

    private float element(long floats, int i) {
        return i < layout.headSize() ? Raw.getFloat(floats, i) : 0;
    }

    private double get(long address, long scale) {
        return switch (layout.type()) {
            case F32 -> Raw.getFloat(address);
            case F16 -> Float.float16ToFloat(Raw.getShort(address));
            case Q8_0 -> (double) Raw.getByte(address) * Float.float16ToFloat(Raw.getShort(scale));
        };
    }
}
