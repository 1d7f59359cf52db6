package dev.lungo.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HomeTest {
    @ParameterizedTest
    @CsvSource({
        "LUNGO_HOME, /my plans, /my plans",
        "LUNGO_HOME, '/plans\r', /plans",
        "LUNGO_HOME, ~/plans, /home/ada/plans",
        "LUNGO_HOME, ~plans, ~plans",
        "LUNGO_HOME, '', /home/ada/.cache/lungo",
        "HOME, /srv/ada, /srv/ada/.cache/lungo",
        "XDG_CACHE_HOME, ~/caches, /home/ada/caches/lungo"
    })
    void variablesAreReadAsAShellWouldHaveLeftThem(String variable, String value, Path folder) {
        assertThat(Home.folder(Map.of(variable, value), "/home/ada")).isEqualTo(folder);
    }
}
