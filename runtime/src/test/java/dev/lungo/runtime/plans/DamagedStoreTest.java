package dev.lungo.runtime.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedStoreTest extends StoreFixture {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8 \n", "UTF-8 \r\n", "UTF-8 \r", "UTF-16LE \r\n", "UTF-16BE \n"})
    void filesAsEditorsSaveThemAreReadWithoutAWarning(String style) throws IOException {
        String text = String.join(
                style.substring(style.indexOf(' ') + 1),
                "\uFEFFlungo-plans 1",
                "# caf\u00e9",
                "  " + HEADER + " ",
                "\tplan  mul:1\tC" + FIELDS + "  ",
                "pin mul:2 C # slow otherwise");
        write(text.getBytes(Charset.forName(style.substring(0, style.indexOf(' ')))));
        restart(heuristic);
        assertThat(Stream.of(1, 2, 3).map(shape -> tagFor(problem(shape)))).containsExactly("C", "C", "A");
        plans.close();
        assertThat(log.warnings).isEmpty();
        assertThat(Files.readAllLines(file)).contains("# caf\u00e9", "# slow otherwise", "miss mul:3");
    }

    @Test
    void damagedLinesAndUnknownTagsCostOnlyThemselvesAndOneWarning() throws IOException {
        write(
                HEADER,
                "plan mul:1 C" + FIELDS,
                "plan mul:2 C workspace=lots",
                "pin mul:x C",
                "\0\0\0",
                "x".repeat(200_000),
                "plan mul:3 gone" + FIELDS,
                "pin mul:4 gone",
                "plan mul:4 B" + FIELDS,
                "plan mul:5 C" + FIELDS + " times A=-1",
                "pin mul:6 C");
        restart(heuristic);
        assertThat(Stream.of(1, 2, 3, 4, 5, 6).map(shape -> tagFor(problem(shape))))
                .containsExactly("C", "A", "A", "B", "A", "C");
        cache.tune(problem(3), AMPLE);
        restart(frozen);
        assertThat(tagFor(problem(3))).isEqualTo("B");
        assertThat(log.warnings).singleElement().asString().contains("5 damaged lines", "from line 3");
        assertThat(Files.readAllLines(file)).contains("# damaged: pin mul:x C");
    }

    @Test
    void aPinCannotBringInAnIneligibleCandidate() throws IOException {
        write(HEADER, "pin mul:1 loose", "pin mul:2 loose");
        restart(heuristic);
        assertThat(tagFor(problem(1).with("loose", MS, 0, false))).isEqualTo("A");
        assertThat(tagFor(problem(2).with("loose", MS, 1L << 40, true))).isEqualTo("A");
        assertThat(log.warnings).singleElement().asString().contains("loose for mul:1");
    }

    @Test
    void entriesUnderADamagedHeaderAreNotTakenForThePreviousMachines() throws IOException {
        write(HEADER, "pin mul:1 C", HEADER.substring(1), "pin mul:2 C", "[devi", "pin mul:3 C");
        assertThat(onlySection().pins()).containsOnlyKeys(key(1));
    }

    @Test
    void aStoreCutAtAnyByteCostsAtMostOneWarning() throws IOException {
        String first = "lungo-plans 1\n" + HEADER + "\npin mul:1 C\n";
        byte[] whole =
                (first + "plan mul:2 C" + FIELDS + " times A=9 C=5\nmiss mul:3\n").getBytes(StandardCharsets.UTF_8);
        for (int length = 0; length <= whole.length; length++) {
            write(Arrays.copyOf(whole, length));
            log.warnings.clear();
            restart(heuristic);
            plans.close(); // Only the reading is of interest here.
            assertThat(tagFor(problem(1))).as("cut at %d", length).isEqualTo(length >= first.length() - 1 ? "C" : "A");
            assertThat(tagFor(problem(2))).isIn("A", "C");
            assertThat(log.warnings).as("cut at %d", length).hasSizeLessThanOrEqualTo(1);
        }
    }

    @Test
    void randomDamageNeverThrowsAndWhatIsSavedIsSound() throws IOException {
        byte[] whole = ("lungo-plans 1\n" + HEADER + "\npin mul:1 C\nplan mul:2 C" + FIELDS
                        + " times A=9 C=5\nmiss mul:3\n")
                .getBytes(StandardCharsets.UTF_8);
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            byte[] damaged = whole.clone();
            for (int i = 0; i < 3; i++) {
                damaged[14 + random.nextInt(whole.length - 14)] = (byte) random.nextInt(seed % 2 == 0 ? 128 : 256);
            }
            write(damaged);
            StoreContents read = StoreReader.read(file);
            Files.writeString(file, StoreFormat.text(read));
            assertThat(store.sections()).as("seed %d", seed).isEqualTo(read.snapshot());
            assertThat(log.warnings).as("seed %d", seed).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aForeignFileCostsOneWarningAndIsSetAside(boolean binary) throws IOException {
        byte[] foreign = "Validator,VERSION,2.4\nGemm,nt_25088,Default,0.26\n".getBytes(StandardCharsets.UTF_8);
        if (binary) {
            foreign = new byte[1 << 20];
            new Random(1).nextBytes(foreign);
        }
        write(foreign);
        restart(tuning);
        tagFor(problem(1));
        restart(frozen);
        assertThat(tagFor(problem(1))).isEqualTo("B");
        assertThat(log.warnings).singleElement().asString().contains("is not a plan store");
        assertThat(file.resolveSibling("plans.txt.bak")).hasBinaryContent(foreign);
    }

    @Test
    void aBackupIsNeverReplaced() throws IOException {
        write("not a store");
        Path backup = Files.writeString(file.resolveSibling("plans.txt.bak"), "kept");
        worksWithOneWarning("plans.txt.bak2");
        assertThat(backup).hasContent("kept");
        assertThat(file.resolveSibling("plans.txt.bak2")).content().contains("not a store");
    }

    @Test
    void aTypoInTheOnlyHeaderTurnsItsSectionIntoComments() throws IOException {
        write("lungo-plans 1", HEADER.replace("threads", "treads"), "pin mul:1 C");
        worksWithOneWarning("2 damaged lines");
        assertThat(file).content().contains("# damaged: pin mul:1 C");
        assertThat(file.resolveSibling("plans.txt.bak")).doesNotExist();
    }

    @Test
    void aNewerFormatIsLeftAlone() throws IOException {
        write("lungo-plans 2", HEADER, "pin mul:1 C");
        worksWithOneWarning("format 2 (here 1)");
        assertThat(Files.readAllLines(file)).containsExactly("lungo-plans 2", HEADER, "pin mul:1 C");
    }

    @Test
    void aHugeFileIsLeftAloneAndCanBeCleared() throws IOException {
        write(HEADER);
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength(3L << 30);
        }
        worksWithOneWarning("larger than");
        assertThat(file).hasSize(3L << 30);
        store.clear();
        assertThat(file).doesNotExist();
    }

    @Test
    void millionsOfLinesAreRefused() throws IOException {
        write("#\n".repeat(4_000_000));
        worksWithOneWarning("200,000 lines");
    }

    @Test
    void aFolderInTheStoresPlaceCostsOneWarning() throws IOException {
        Files.createDirectories(file);
        worksWithOneWarning("not a plain file");
    }

    @Test
    void aFileInTheFoldersPlaceCostsOneWarningAndNoChangeIsLost() throws IOException {
        Files.createFile(file.getParent());
        worksWithOneWarning(file.getParent() + " is not a folder");
        assertThatThrownBy(plans::save).isInstanceOf(PlanException.class);
        Files.delete(file.getParent());
        plans.save();
        assertThat(onlySection().plans()).hasSize(2);
    }

    /** Permissions do not bind the superuser, but a read-only file system does. */
    @Test
    void aReadOnlyFolderIsStillReadAndCostsOneWarning() throws IOException {
        Path zip = temp.resolve("home.zip");
        try (FileSystem writable = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
            Files.write(writable.getPath("/plans.txt"), List.of(HEADER, "pin mul:9 C"));
        }
        try (FileSystem readOnly = FileSystems.newFileSystem(zip, Map.of("accessMode", "readOnly"))) {
            store = PlanStore.at(readOnly.getPath("/plans.txt"));
            worksWithOneWarning("Cannot write");
            assertThat(tagFor(problem(9))).isEqualTo("C");
        }
    }

    private void worksWithOneWarning(String words) {
        restart(tuning);
        assertThat(tagFor(problem(1))).isEqualTo("B");
        assertThat(tagFor(problem(2))).isEqualTo("B");
        plans.close();
        assertThat(log.warnings).singleElement().asString().contains(words).doesNotContain("\n");
    }
}
