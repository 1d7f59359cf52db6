package dev.lungo.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The table of modules in docs/architecture.md. On the class path, nothing else holds it. */
class LayersTest {
    /** Packages are relative to dev.lungo, which is itself written as a dot. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            runtime..                       |
            runtime.profiler                | runtime.recording runtime.files
            runtime.plans                   | runtime.profiler runtime.files
            runtime.executor..              | runtime.profiler runtime.recording
            runtime.collectives..           | runtime.executor runtime.profiler runtime.recording runtime.files
            graph..                         | runtime..
            cpu..                           | graph.. runtime..
            cuda..                          | graph.. runtime..
            text..                          |
            models..                        | graph graph.ir graph.weights text text.tokenizer runtime.files
            models.family                   | graph graph.ir graph.weights
            . engine.. tooling..            | graph.. models.. text.. runtime..
            app..                           | . tooling.. runtime.collectives runtime.plans runtime.profiler runtime.files
            langchain4j..                   | .
            springai..                      | .
            """)
    void aLayerUsesOnlyWhatItMay(String layer, String allowed) {
        noClasses()
                .that(resideInAnyPackage(packages(layer)))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.lungo..")
                        .and(resideOutsideOfPackages(packages(allowed == null ? layer : layer + " " + allowed))))
                .check(Code.SHIPPED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            com.github.icedland..                               | cpu..
            jdk.incubator.vector..                              | cpu.vector
            java.net.http..                                     | models.hub
            io.vertx.. io.netty..                               | app.server..
            picocli.. org.jline.. me.tongfei..                  | app
            """)
    void aLibraryStaysInItsPlace(String libraries, String place) {
        noClasses()
                .that(resideOutsideOfPackages(packages(place)))
                .should()
                .dependOnClassesThat(resideInAnyPackage(libraries.split(" ")))
                .check(Code.SHIPPED);
    }

    @Test
    void theRuntimesPackagesFormNoCycle() {
        slices().matching("dev.lungo.runtime.(*)..").should().beFreeOfCycles().check(Code.SHIPPED);
    }

    @Test
    void librariesNeitherPrintNorEndTheirHost() {
        noClasses()
                .that(resideOutsideOfPackages("dev.lungo.app.."))
                .should(ACCESS_STANDARD_STREAMS)
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(Code.SHIPPED);
    }

    @Test
    void nothingUsesTheJdksInternals() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAnyPackage("sun..", "jdk.internal.."))
                .check(Code.SHIPPED);
    }

    private static String[] packages(String names) {
        return Stream.of(names.split(" "))
                .map(name -> name.equals(".") ? "dev.lungo" : "dev.lungo." + name)
                .toArray(String[]::new);
    }
}
