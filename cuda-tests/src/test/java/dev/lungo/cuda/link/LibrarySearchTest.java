package dev.lungo.cuda.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.driver.DriverFunction;
import dev.lungo.cuda.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibrarySearchTest {
    private static final String NAME = "liblungo-absent.so.13";

    @TempDir
    private Path root;

    @Test
    void placesAreTriedFromTheMostDeliberateToTheMostGeneral() throws IOException {
        List<String> places = List.of(
                "loader/second",
                "venv/lib/python3.12/site-packages/nvidia/cu13/lib",
                "conda/lib/python3.11/site-packages/nvidia/cudnn/lib",
                "python/lib/python3.13/site-packages/nvidia/cu13/lib",
                "home/.local/lib/python3.12/site-packages/nvidia/nccl/lib",
                "usr/local/lib/python3.12/dist-packages/nvidia/cu13/lib",
                "conda/lib",
                "toolkit/lib64",
                "other-toolkit/lib",
                "usr/local/cuda/lib64",
                "opt/cuda/lib64");
        for (String place : places) {
            create(place + "/" + NAME);
        }
        create("python/bin/python3");
        LibrarySearch search = LibrarySearch.of(
                Map.of(
                        "LD_LIBRARY_PATH", at("loader/first") + ":" + at("loader/second"),
                        "VIRTUAL_ENV", at("venv"),
                        "CONDA_PREFIX", at("conda"),
                        "PATH", at("bin") + ":" + at("python/bin"),
                        "HOME", at("home"),
                        "CUDA_HOME", at("toolkit"),
                        "CUDA_PATH", at("other-toolkit")),
                root);
        for (String place : places) {
            Path expected = root.resolve(place).resolve(NAME);
            assertThat(search.find(NAME)).isEqualTo(expected);
            Files.delete(expected);
        }
        assertThat(search.find(NAME)).isNull();
    }

    @Test
    void theVariableReplacesEveryOtherPlace() throws IOException {
        create("usr/local/cuda/lib64/" + NAME);
        LibrarySearch search = LibrarySearch.of(Map.of(LibrarySearch.VARIABLE, at("a") + ":" + at("b")), root);
        assertThatThrownBy(() -> search.open(NAME, null, "Install it."))
                .isInstanceOf(CudaException.class)
                .hasMessage("%s is not in [%s, %s], where LUNGO_CUDA_PATH points. Install it.", NAME, at("a"), at("b"));
        Path chosen = create("b/" + NAME);
        assertThat(search.find(NAME)).isEqualTo(chosen);
    }

    @Test
    void emptyAndUnusableEntriesAreSkipped() throws IOException {
        Path wanted = create("b/" + NAME);
        LibrarySearch search = LibrarySearch.of(
                Map.of(LibrarySearch.VARIABLE, "", "LD_LIBRARY_PATH", ":a\0: :" + at("b") + ":", "PATH", "/:"), root);
        assertThat(search.find(NAME)).isEqualTo(wanted);
        try (Stream<Path> here = Files.list(Path.of(""))) {
            assertThat(here).noneMatch(file -> search.find(file.toString()) != null);
        }
    }

    @Test
    void aMissingOrBrokenLibraryIsNamedWithItsRemedy() throws IOException {
        LibrarySearch search = LibrarySearch.of(Map.of(), root);
        assertThatThrownBy(() -> search.open(NAME, null, "Install it."))
                .hasMessage(NAME + " was not found. Install it.");
        Path broken = create("opt/cuda/lib/" + NAME);
        assertThatThrownBy(() -> search.open(NAME, null, "Install it."))
                .hasMessage(broken + " cannot be loaded. Install it.");
    }

    @Test
    void theDriverIsNeverTakenFromAToolkit() throws IOException {
        create("usr/local/cuda/lib64/" + NAME);
        assertThatThrownBy(() -> LibrarySearch.of(Map.of(), root).openDriver(NAME, "Install it."))
                .hasMessage(NAME + " was not found. Install it.");
    }

    @Test
    void aCompanionIsOpenedBeforeItsLibrary() throws IOException {
        create("lib/" + NAME);
        Path companion = create("lib/liblungo-parts.so.13.0");
        assertThatThrownBy(
                        () -> LibrarySearch.only(List.of(root.resolve("lib"))).open(NAME, "liblungo-parts.so.13", ""))
                .hasMessageStartingWith(companion + " cannot be loaded.");
    }

    @Test
    @Tag("stand-in")
    void aLibraryWithoutAFunctionSaysWhichOne() {
        Library<DriverFunction> wrong = StandIn.libraries().open("libnvrtc.so.13", null, "");
        assertThatThrownBy(() -> wrong.call(DriverFunction.cuInit, 0))
                .isInstanceOf(CudaException.class)
                .hasMessage(
                        "%s has no function cuInit. Install a newer version.",
                        StandIn.folder().resolve("libnvrtc.so.13"));
    }

    private String at(String place) {
        return root.resolve(place).toString();
    }

    private Path create(String file) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        return Files.createFile(root.resolve(file));
    }
}
