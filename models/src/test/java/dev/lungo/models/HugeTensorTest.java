package dev.lungo.models;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import dev.lungo.graph.weights.Weight;
import dev.lungo.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HugeTensorTest {
    @TempDir
    Path folder;

    /** Prints the last element of the embedding, plain and quantised, and of the norm that is stored after it. */
    public static final class Child {
        public static void main(String[] models) {
            for (String model : models) {
                try (Checkpoint checkpoint = Checkpoint.open(Path.of(model))) {
                    Network plain = checkpoint.network(null);
                    System.out.println(List.of(
                            last(plain, "output"),
                            last(checkpoint.network(ElementType.Q8_0), "output"),
                            last(plain, "output_norm")));
                }
            }
        }

        private static float last(Network network, String node) {
            Weight weight = Fixtures.weight(network, node);
            MemorySegment row = MemorySegment.ofArray(new byte[(int) weight.rowBytes()]);
            float[] values = new float[weight.columns()];
            weight.read(weight.rows() - 1, 1, row);
            BlockDecoder.decode(weight.type(), row, 0, values, values.length);
            return values[values.length - 1];
        }
    }

    @Test
    void theLastRowOfATensorOfOverTwoBillionElementsReadsInASmallHeap() throws Exception {
        SparseLlama llama = new SparseLlama((1 << 21) + 3, 1024);
        llama.tensors.get("token_embd.weight").end = new byte[] {(byte) 0xf0, 0x57}; // 127
        llama.tensors.get("output_norm.weight").end = new byte[] {0, (byte) 0xc0}; // -2
        Path gguf = llama.gguf(folder);
        assertThat(Files.size(gguf)).isGreaterThan(1L << 32);

        String output = ChildJvm.run(
                List.of("-Xmx256m"),
                Child.class,
                gguf.toString(),
                llama.safetensors(folder).toString());

        assertThat(output.lines()).endsWith("[127.0, 127.0, -2.0]", "[127.0, 127.0, -2.0]");
    }

    @Test
    @Tag("long")
    void releasedRowsLeaveTheProcess() throws IOException {
        try (Checkpoint checkpoint = Checkpoint.open(new SparseLlama(1 << 16, 1024).gguf(folder))) {
            Weight embedding = Fixtures.weight(checkpoint.network(null), "token_embd");
            MemorySegment row = MemorySegment.ofArray(new byte[2048]);
            for (int i = 0; i < embedding.rows(); i++) {
                embedding.read(i, 1, row);
            }
            long before = residentKilobytes();

            embedding.release(0, embedding.rows());

            assertThat(before - residentKilobytes()).isGreaterThan(100 << 10);
        }
    }

    private static long residentKilobytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
