package dev.lungo.cuda.nvrtc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskCacheTest {
    private static final byte[] CONTENT = "machine code".getBytes(StandardCharsets.UTF_8);

    @TempDir
    private Path folder;

    @Test
    void contentIsFoundAgainUnderItsOwnKeyOnly() {
        new DiskCache(folder.resolve("new/kernels")).write("add", "key", CONTENT);
        DiskCache later = new DiskCache(folder.resolve("new/kernels"));
        assertThat(later.read("add", "key")).isEqualTo(CONTENT);
        assertThat(later.read("add", "other key")).isNull();
    }

    @Test
    void aFileThatIsDamagedOrCutAnywhereIsAMissUntilWrittenAgain() throws IOException {
        DiskCache cache = new DiskCache(folder);
        cache.write("add", "key", CONTENT);
        Path file = onlyFile();
        byte[] whole = Files.readAllBytes(file);
        for (int i = 0; i < whole.length; i++) {
            byte[] damaged = whole.clone();
            damaged[i] ^= 1;
            Files.write(file, damaged);
            assertThat(cache.read("add", "key")).as("damaged at %d", i).isNull();
            Files.write(file, Arrays.copyOf(whole, i));
            assertThat(cache.read("add", "key")).as("cut at %d", i).isNull();
        }
        cache.write("add", "key", CONTENT);
        assertThat(cache.read("add", "key")).isEqualTo(CONTENT);
    }

    @Test
    void aHugeFileIsNotRead() throws IOException {
        DiskCache cache = new DiskCache(folder);
        cache.write("add", "key", CONTENT);
        try (RandomAccessFile sparse = new RandomAccessFile(onlyFile().toFile(), "rw")) {
            sparse.setLength(3L << 30);
        }
        assertThat(cache.read("add", "key")).isNull();
    }

    /** Something is in the way, since permissions do not bind every user. */
    @Test
    void aPlaceThatCannotBeWrittenKeepsNothingAndLeavesNoDraft() throws IOException {
        DiskCache cache = new DiskCache(folder);
        cache.write("add", "key", CONTENT);
        Path file = onlyFile();
        DiskCache belowAFile = new DiskCache(file.resolve("kernels"));
        belowAFile.write("add", "key", CONTENT);
        assertThat(belowAFile.read("add", "key")).isNull();

        Files.delete(file);
        Files.createDirectories(file.resolve("occupied"));
        cache.write("add", "key", CONTENT);
        assertThat(cache.read("add", "key")).isNull();
        assertThat(onlyFile()).isEqualTo(file);
    }

    @Test
    void readersNeverSeeHalfOfAWrite() {
        DiskCache cache = new DiskCache(folder);
        assertThat(IntStream.range(0, 200).parallel().mapToObj(_ -> {
                    cache.write("add", "key", CONTENT);
                    return cache.read("add", "key");
                }))
                .allSatisfy(found -> assertThat(found).isEqualTo(CONTENT));
    }

    private Path onlyFile() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> all = files.toList();
            assertThat(all).hasSize(1);
            return all.getFirst();
        }
    }
}
