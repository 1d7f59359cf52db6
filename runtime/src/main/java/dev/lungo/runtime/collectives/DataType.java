package dev.lungo.runtime.collectives;

/** The type of a tensor's elements, in the machine's byte order. More may be added. */
public enum DataType {
    // Flight recorders store these by position, dumps and plugins by name: rename none, and add new ones last.
    FLOAT32(4),
    FLOAT64(8),
    FLOAT16(2),
    BFLOAT16(2),
    INT8(1),
    INT32(4),
    INT64(8);

    private final int bytes;

    DataType(int bytes) {
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }
}
