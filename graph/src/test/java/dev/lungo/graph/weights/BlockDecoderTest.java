package dev.lungo.graph.weights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BlockDecoderTest {
    private static final int ELEMENTS = 1024;

    @ParameterizedTest
    @EnumSource
    void randomBlocksDecodeToTheReferencesBits(ElementType type) throws IOException {
        Weight weight = new BlockFixtures.Matrix("w", type, 2, ELEMENTS / 2, BlockFixtures.bytes(type + ".blocks"));

        assertThat(BlockDecoder.decode(weight)).isEqualTo(expected(type));
    }

    @ParameterizedTest
    @EnumSource
    void anOddOffsetIsReadAndOnlyTheCountIsWritten(ElementType type) throws IOException {
        byte[] blocks = BlockFixtures.bytes(type + ".blocks");
        byte[] shifted = new byte[blocks.length + 3];
        System.arraycopy(blocks, 0, shifted, 3, blocks.length);
        float[] values = new float[ELEMENTS];
        float[] expected = expected(type);
        Arrays.fill(expected, 512, ELEMENTS, 0);

        BlockDecoder.decode(type, MemorySegment.ofArray(shifted), 3, values, 512);

        assertThat(values).isEqualTo(expected);
    }

    @Test
    void partOfABlockIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BlockDecoder.decode(
                        ElementType.Q8_0, MemorySegment.ofArray(new byte[68]), 0, new float[64], 33))
                .withMessageContaining("whole Q8_0 blocks");
    }

    private static float[] expected(ElementType type) throws IOException {
        float[] values = new float[ELEMENTS];
        ByteBuffer.wrap(BlockFixtures.bytes(type + ".floats"))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(values);
        return values;
    }
}
