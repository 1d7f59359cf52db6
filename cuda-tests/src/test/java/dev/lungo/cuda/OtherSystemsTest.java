package dev.lungo.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.link.CudaException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A driver that is installed there has another name, so a search would only ask for it to be installed again. */
class OtherSystemsTest {
    private final String realSystem = System.getProperty("os.name");

    @AfterEach
    void restoreTheSystem() {
        System.setProperty("os.name", realSystem);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Windows 11", "Mac OS X"})
    void theSystemIsRefusedByName(String system) {
        System.setProperty("os.name", system);
        String refusal = "Lungo can use a GPU only on Linux, and this system is " + system + ". Use the CPU.";
        CudaBackend backend = new CudaBackend();
        assertThat(backend.survey()).isEqualTo(Map.of("CUDA", "no: " + refusal));
        assertThatThrownBy(() -> backend.machine(0))
                .isInstanceOf(CudaException.class)
                .hasMessage(refusal);
    }
}
