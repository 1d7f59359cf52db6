package dev.lungo.graph.ir;

/**
 * The sizes of a gated delta net. Each key head serves several value heads, and each of those keeps a matrix.
 *
 * @param taps how many tokens the convolution before it sees
 */
public record DeltaShape(int keyHeads, int valueHeads, int keySize, int valueSize, int taps, Order order) {
    public static final int MAX_TAPS = 16;

    /** Which key head a value head belongs to. */
    public enum Order {
        /** Neighbours share one, as {@code transformers} stores them. */
        GROUPED,
        /** They take the key heads in turn, as GGUF stores them. */
        TILED
    }

    public DeltaShape {
        if (keyHeads < 1 || valueHeads < 1 || valueHeads % keyHeads != 0) {
            throw new IllegalArgumentException(
                    "%d value heads cannot share %d key heads.".formatted(valueHeads, keyHeads));
        }
    }

    /** Value heads for each key head. */
    public int group() {
        return valueHeads / keyHeads;
    }

    public int valueHead(int keyHead, int member) {
        return order == Order.GROUPED ? keyHead * group() + member : member * keyHeads + keyHead;
    }

    public int keyWidth() {
        return keyHeads * keySize;
    }

    public int valueWidth() {
        return valueHeads * valueSize;
    }

    /** Queries, keys and values. */
    public int channels() {
        return 2 * keyWidth() + valueWidth();
    }

    /** Of one key head. */
    public int headChannels() {
        return channels() / keyHeads;
    }

    /** One value head's matrix, with rows long enough for any kernel's tiles. */
    public int matrixBytes() {
        return 4 * keySize * Math.ceilDiv(valueSize, 64) * 64;
    }

    /** What one key head keeps of a sequence: its matrices, and then the convolution's last inputs. */
    public long headBytes() {
        return (long) group() * matrixBytes() + Math.ceilDiv(4L * (taps - 1) * headChannels(), 64) * 64;
    }

    public long stateBytes() {
        return keyHeads * headBytes();
    }
}
