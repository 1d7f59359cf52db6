package dev.lungo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.GenerationOptions;
import dev.lungo.engine.Generation;
import dev.lungo.engine.LoadedModel;
import dev.lungo.engine.Scoring;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Collects logits. */
public final class Logits {
    private Logits() {}

    public static float[][] of(LoadedModel model, int[] tokens) {
        float[][] rows = new float[tokens.length][];
        Scoring.run(model.engine(), tokens, (position, logits) -> rows[position] = logits.clone());
        return rows;
    }

    /** A checksum of each position's bits, where the logits themselves would take gigabytes. */
    public static long[] checksums(LoadedModel model, int[] tokens) {
        long[] sums = new long[tokens.length];
        ByteBuffer bytes = ByteBuffer.allocate(4 * model.engine().vocabulary()).order(ByteOrder.nativeOrder());
        Scoring.run(model.engine(), tokens, (position, logits) -> {
            bytes.asFloatBuffer().put(logits);
            CRC32 crc = new CRC32();
            crc.update(bytes.array());
            sums[position] = crc.getValue();
        });
        return sums;
    }

    /** The same while seven other requests, of other lengths and in all phases, keep sharing its steps. */
    public static long[] checksumsInACrowd(LoadedModel model, int[] tokens) {
        AtomicBoolean done = new AtomicBoolean();
        CountDownLatch started = new CountDownLatch(7);
        try (ExecutorService threads = Executors.newFixedThreadPool(7)) {
            List<CompletableFuture<Void>> others = IntStream.range(0, 7)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> {
                                GenerationOptions options = GenerationOptions.builder()
                                        .maxTokens(1 + 3 * i)
                                        .build();
                                do {
                                    int[] prompt = Arrays.copyOfRange(tokens, i, 2 + 7 * i);
                                    Generation other = Generation.start(model, prompt, options);
                                    started.countDown();
                                    other.await();
                                } while (!done.get());
                            },
                            threads))
                    .toList();
            try {
                assertThat(started.await(5, TimeUnit.MINUTES)).isTrue();
                return checksums(model, tokens);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            } finally {
                done.set(true);
                others.forEach(CompletableFuture::join);
            }
        }
    }
}
