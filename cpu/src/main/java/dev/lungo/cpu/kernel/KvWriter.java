package dev.lungo.cpu.kernel;

/** Rounds one head's key and value to the cache's type and stores them. */
public interface KvWriter {
    /** The destinations are {@link KvLayout#key} and {@link KvLayout#value}. */
    void write(long key, long value, long keyDestination, long valueDestination);
}
