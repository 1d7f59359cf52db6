package dev.lungo.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a release exports can never be taken back, so each change to it must show in a review. */
class ExportedApiTest {
    private static final Set<String> PACKAGES = Code.exportedPackages();
    private static final List<JavaClass> TYPES = Code.SHIPPED.stream()
            .filter(ExportedApiTest::isExported)
            .sorted(Comparator.comparing(JavaClass::getName))
            .toList();

    @Test
    void theListingIsTheWholeApi() throws IOException {
        String actual = TYPES.stream().map(ExportedApiTest::describe).collect(Collectors.joining("\n"));
        Path written = Files.writeString(Path.of("target", "api.txt"), actual);
        assertThat(written)
                .as("If the API only grew, and on purpose, copy %s over api.txt", written.toAbsolutePath())
                .hasSameTextualContentAs(Path.of("api.txt"));
    }

    @Test
    void noExportedSignatureNamesAHiddenType() {
        assertThat(TYPES).isNotEmpty().allSatisfy(type -> {
            Stream<JavaClass> named = Stream.concat(
                    Stream.concat(type.getRawSuperclass().stream(), type.getRawInterfaces().stream()),
                    members(type).flatMap(member -> member.getAllInvolvedRawTypes().stream()));
            assertThat(named.filter(other -> other.getName().startsWith("dev.lungo.") && !isExported(other)))
                    .as(type.getName())
                    .isEmpty();
        });
    }

    private static boolean isExported(JavaClass type) {
        return PACKAGES.contains(type.getPackageName())
                && isVisible(type)
                && type.getEnclosingClass().map(ExportedApiTest::isExported).orElse(true);
    }

    private static boolean isVisible(HasModifiers element) {
        Set<JavaModifier> modifiers = element.getModifiers();
        return (modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED))
                && !modifiers.contains(JavaModifier.SYNTHETIC);
    }

    private static Stream<JavaMember> members(JavaClass type) {
        return type.getMembers().stream().filter(ExportedApiTest::isVisible);
    }

    private static String describe(JavaClass type) {
        String supertypes = Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
                .map(supertype -> shorten(supertype.getName()))
                .filter(name -> !name.matches("Object|Record|Enum<.*"))
                .map(name -> " : " + name)
                .collect(Collectors.joining());
        return members(type)
                .map(member -> shorten(
                                switch (member.reflect()) {
                                    case Executable code -> code.toGenericString();
                                    case Field field -> field.toGenericString();
                                    default -> throw new IllegalStateException(member.getFullName());
                                })
                        .replace(shorten(type.getName()) + ".", ""))
                .filter(line -> !line.matches(".* (toString|hashCode|equals)\\(.*|static .* (values|valueOf)\\(.*"))
                .sorted()
                .map(line -> "    " + line + "\n")
                .collect(Collectors.joining(
                        "", type.reflect().toGenericString().replace("public ", "") + supertypes + "\n", ""));
    }

    private static String shorten(String signature) {
        return signature.replaceAll("\\b([a-z][a-z0-9]*\\.)+(?=[A-Z])|public |synchronized ", "");
    }
}
