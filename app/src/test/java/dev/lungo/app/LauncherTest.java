package dev.lungo.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code ./lungo} in a small checkout, with scripts in place of Java and Maven that show how they were called. */
class LauncherTest {
    private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2001-01-01T00:00:00Z"));

    private record Launch(int exitCode, List<String> out, List<String> err) {}

    private final Map<String, String> environment = new HashMap<>();
    private Path source;
    private Path checkout;

    @TempDir
    Path temp;

    @BeforeEach
    void layOutCheckout() throws IOException {
        checkout = temp.resolve("my checkout");
        Path root = Path.of(System.getProperty("lungo.root"));
        for (String file : List.of(
                "lungo",
                "scripts/common.sh",
                "scripts/launch.sh",
                "scripts/jdk.sh",
                "scripts/build.sh",
                "scripts/aot.sh",
                "pom.xml",
                ".mvn/jvm.config",
                "app/pom.xml")) {
            write(checkout.resolve(file), Files.readString(root.resolve(file)));
        }
        source = write(checkout.resolve("app/src/main/A.java"), "");
        write(checkout.resolve("app/src/test/ATest.java"), "");
        try (Stream<Path> paths = Files.walk(checkout)) {
            for (Path path : paths.toList()) {
                Files.setLastModifiedTime(path, LONG_AGO);
            }
        }
        for (String version : List.of("17.0.2", "25")) {
            write(temp.resolve(version + "/release"), "JAVA_VERSION=\"" + version + "\"");
            write(temp.resolve(version + "/bin/javac"), "");
            write(temp.resolve(version + "/bin/java"), "#!/bin/sh\nprintf '%s\\n' " + version + " \"$@\"; cat");
        }
        write(
                temp.resolve("bin/mvn"),
                "#!/bin/sh\ncat; echo from Maven; mkdir -p app/target/lib; exit ${MAVEN_EXIT:-0}");
        Files.createSymbolicLink(temp.resolve("bin/lungo"), Path.of("../my checkout/lungo"));
        write(temp.resolve("stdin"), "piped");
        environment.put("JAVA_HOME", temp.resolve("17.0.2").toString());
        environment.put("PATH", "%1$s/bin:%1$s/17.0.2/bin:%1$s/25/bin:%2$s".formatted(temp, System.getenv("PATH")));
    }

    @Test
    void aNewEnoughJdkGetsTheArgumentsAndTheWholeInput() throws Exception {
        Launch launch = launch("run", "two words", "", "*");
        assertThat(launch.out())
                .startsWith("25")
                .endsWith("dev.lungo.app/dev.lungo.app.Main", "run", "two words", "", "*", "piped");
        assertThat(launch.err()).singleElement().asString().contains("building");
    }

    @Test
    void onlyAChangedOrDeletedSourceCausesABuild() throws Exception {
        assertThat(builds()).isTrue();
        assertThat(builds()).isFalse();

        ageTheBuild();
        Files.writeString(checkout.resolve("app/src/test/ATest.java"), "changed");
        Files.writeString(source.resolveSibling(".A.java.swp"), "");
        assertThat(builds()).isFalse();

        ageTheBuild();
        Files.writeString(source, "changed");
        assertThat(builds()).isTrue();

        ageTheBuild();
        Files.delete(source);
        assertThat(builds()).isTrue();
        assertThat(builds()).isFalse();
    }

    @Test
    void aSourceDatedInTheFutureIsBuiltOnce() throws Exception {
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(86_400)));
        assertThat(builds()).isTrue();
        assertThat(builds()).isFalse();
    }

    @Test
    void aFailedBuildShowsWhyRunsNothingAndIsTriedAgain() throws Exception {
        environment.put("MAVEN_EXIT", "1");
        Launch launch = launch();
        assertThat(launch.exitCode()).isEqualTo(1);
        assertThat(launch.out()).isEmpty();
        assertThat(launch.err()).contains("from Maven");
        environment.remove("MAVEN_EXIT");
        assertThat(builds()).isTrue();
    }

    @Test
    void theUsersOptionsComeLastAndReplaceTheCollector() throws Exception {
        assertThat(launch().out()).contains("-XX:+UseSerialGC");
        environment.put("LUNGO_JAVA_OPTS", "-XX:+UseZGC -Dx=*");
        assertThat(launch().out())
                .containsSequence("-XX:+UseZGC", "-Dx=*", "--module")
                .doesNotContain("-XX:+UseSerialGC");
    }

    @Test
    void bothBackEndsGetNativeAccess() throws Exception {
        assertThat(launch("run").out())
                .contains("--enable-native-access=dev.lungo.runtime,dev.lungo.cpu,dev.lungo.cuda");
    }

    @Test
    void theVectorApiIsAddedWhenAskedFor() throws Exception {
        assertThat(launch("doctor").out()).contains("jdk.incubator.vector");
        assertThat(launch("run", "--isa", "vector").out()).contains("jdk.incubator.vector");
        assertThat(launch("run", "--isa=vector").out()).contains("jdk.incubator.vector");
    }

    @Test
    void anAotCacheIsUsedOnlyIfItsTrainingWorkedAndTheOptionsAreTheSame() throws Exception {
        write(checkout.resolve("fixtures/models/mixed-types/model.gguf"), "");
        assertThat(launch("run").out()).noneMatch(word -> word.contains("AOTCache"));

        write(
                temp.resolve("25/bin/java"),
                "#!/bin/sh\ncase $* in *AOTCacheOutput*) echo x >cache.aot;; esac; printf '%s\\n' \"$@\"");
        // A new JDK needs a new cache. File times may have only whole seconds.
        Files.setLastModifiedTime(
                temp.resolve("25/bin/java"), FileTime.from(Instant.now().plusSeconds(60)));
        ageTheBuild();
        assertThat(launch("run").out()).anyMatch(word -> word.startsWith("-XX:AOTCache="));
        assertThat(launch("doctor").out()).noneMatch(word -> word.contains("AOTCache"));
        environment.put("LUNGO_JAVA_OPTS", "-Xmx1g");
        assertThat(launch("run").out()).noneMatch(word -> word.contains("AOTCache"));
    }

    private boolean builds() throws Exception {
        Launch launch = launch();
        assertThat(launch.exitCode()).as("%s", launch).isZero();
        return !launch.err().isEmpty();
    }

    /** Makes whatever is written next newer than the build, however coarse the file system's clock is. */
    private void ageTheBuild() throws IOException {
        Files.setLastModifiedTime(checkout.resolve("app/target/launcher.stamp"), LONG_AGO);
        Files.setLastModifiedTime(source, LONG_AGO);
        Files.setLastModifiedTime(source.getParent(), LONG_AGO);
    }

    private Launch launch(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(temp.resolve("bin/lungo").toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(temp.toFile())
                .redirectInput(temp.resolve("stdin").toFile())
                .redirectOutput(temp.resolve("out").toFile())
                .redirectError(temp.resolve("err").toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        int exitCode = builder.start().waitFor();
        return new Launch(exitCode, Files.readAllLines(temp.resolve("out")), Files.readAllLines(temp.resolve("err")));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
        return file;
    }
}
