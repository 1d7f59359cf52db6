package dev.lungo.architecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.net.URL;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** The compiled classes that users get. */
final class Code {
    static final JavaClasses SHIPPED = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes"))
            .importPackages("dev.lungo");

    private Code() {}

    /** Spring's jars are not modules, so their whole packages count. */
    static Set<String> exportedPackages() {
        Set<String> packages = new HashSet<>(Set.of("dev.lungo.springai", "dev.lungo.springai.boot"));
        packages.addAll(Code.class
                .getClassLoader()
                .resources("module-info.class")
                .map(Code::read)
                .filter(module -> module.name().startsWith("dev.lungo"))
                .flatMap(module -> module.exports().stream())
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .collect(Collectors.toSet()));
        return packages;
    }

    private static ModuleDescriptor read(URL file) {
        try (InputStream bytes = file.openStream()) {
            return ModuleDescriptor.read(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
