package dev.lungo.cuda.headers;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.cublas.CublasLtFunction;
import dev.lungo.cuda.cublas.CublasLtHeader;
import dev.lungo.cuda.cudnn.CudnnFunction;
import dev.lungo.cuda.cudnn.CudnnHeader;
import dev.lungo.cuda.cupti.CuptiHeader;
import dev.lungo.cuda.driver.DriverFunction;
import dev.lungo.cuda.driver.DriverHeader;
import dev.lungo.cuda.link.NativeFunction;
import dev.lungo.cuda.nvrtc.NvrtcFunction;
import dev.lungo.cuda.nvrtc.NvrtcHeader;
import java.io.IOException;
import java.lang.foreign.StructLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("toolkit")
class HeadersTest {
    @TempDir
    Path scratch;

    enum WrongFunction implements NativeFunction {
        cuMemAlloc("pl"), // The header means cuMemAlloc_v2.
        cuMemFree_v2("p"), // A device address is an integer.
        cuMemGetInfo_v2("p"),
        cuMemsetD32Async("liip"), // The count has 64 bits.
        cublasLtGetVersion(""), // So has the result.
        cuTexRefSetMipmapLevelBias("pi"), // The bias is a float.
        cublasLtMatmulPreferenceInit("p"), // Only the header has it.
        cuNothing(""),
        cuInit("i"); // Right.

        private final String parameters;

        WrongFunction(String parameters) {
            this.parameters = parameters;
        }

        @Override
        public String parameters() {
            return parameters;
        }
    }

    interface WrongConstants {
        int CUDA_SUCCESS = 0; // Right.
        int CUDA_ERROR_OUT_OF_MEMORY = 3;
        long CUDNN_DATA_HALF = 9;
        int NVRTC_NOTHING = 0;
    }

    interface WrongStructs {
        StructLayout CUlaunchAttribute = structLayout(
                JAVA_INT.withName("id"), sequenceLayout(16, JAVA_INT).withName("value"));
        StructLayout cublasLtMatmulHeuristicResult_t = structLayout(
                structLayout(sequenceLayout(7, JAVA_LONG).withName("data"), paddingLayout(8))
                        .withName("algo"),
                JAVA_LONG.withName("workspaceSize"),
                JAVA_INT.withName("state"),
                JAVA_INT.withName("wavesCount"),
                paddingLayout(16));
    }

    interface Uncheckable {
        String NAME = "cuda";
    }

    @ParameterizedTest
    @EnumSource
    void everyBindingAgreesWithTheHeaders(Toolkit toolkit) throws Exception {
        List<Claim> claims = Bindings.all().stream()
                .flatMap(binding -> Claim.madeBy(binding).stream())
                .toList();

        Verdict verdict = Verdict.on(claims, toolkit, scratch);

        assertThat(verdict.refuted()).as("%s", verdict.log()).isEmpty();
    }

    /** The older structs stay in the headers, but the library writes its own release's. */
    @ParameterizedTest
    @EnumSource
    void theRecordsThatCuptiWritesBeginAsTheOnesThatLungoReads(Toolkit toolkit) throws IOException {
        String header = Files.readString(toolkit.headers().resolve("cupti_activity.h"), StandardCharsets.ISO_8859_1);
        UnaryOperator<String> current = stem -> Pattern.compile("} (" + stem + "\\d*);")
                .matcher(header)
                .results()
                .map(struct -> struct.group(1))
                .reduce((_, later) -> later)
                .orElseThrow();
        List<Claim> claims = Claim.madeBy(CuptiHeader.class).stream()
                .filter(claim -> claim.subject().contains("."))
                .map(claim -> new Claim(
                        claim.subject(),
                        Pattern.compile("(CUpti_Activity[A-Za-z]+)\\d*")
                                .matcher(claim.code())
                                .replaceAll(struct -> current.apply(struct.group(1)))))
                .toList();

        Verdict verdict = Verdict.on(claims, toolkit, scratch);

        assertThat(claims).isNotEmpty();
        assertThat(verdict.refuted()).as("%s", verdict.log()).isEmpty();
    }

    @Test
    void bindingsAreFoundWithoutAList() throws Exception {
        assertThat(Bindings.all())
                .contains(DriverFunction.class, NvrtcFunction.class, CublasLtFunction.class, CudnnFunction.class)
                .contains(DriverHeader.class, NvrtcHeader.class, CublasLtHeader.class, CudnnHeader.class);
    }

    @Test
    void aWrongFunctionIsNamed() throws IOException {
        assertThat(refuted(WrongFunction.class))
                .containsExactlyInAnyOrder(
                        "cuMemAlloc as what cuMemAlloc expands to",
                        "the signature of cuMemFree_v2",
                        "the signature of cuMemGetInfo_v2",
                        "the signature of cuMemsetD32Async",
                        "the signature of cublasLtGetVersion",
                        "the signature of cuTexRefSetMipmapLevelBias",
                        "cublasLtMatmulPreferenceInit as a symbol",
                        "cuNothing as a symbol",
                        "the signature of cuNothing");
    }

    @Test
    void aWrongConstantIsNamed() throws IOException {
        assertThat(refuted(WrongConstants.class))
                .containsExactlyInAnyOrder(
                        "the value of CUDA_ERROR_OUT_OF_MEMORY",
                        "the value of CUDNN_DATA_HALF",
                        "the value of NVRTC_NOTHING");
    }

    @Test
    void aWrongLayoutIsNamed() throws IOException {
        assertThat(refuted(WrongStructs.class))
                .containsExactlyInAnyOrder(
                        "the size of CUlaunchAttribute",
                        "the alignment of CUlaunchAttribute",
                        "the offset of CUlaunchAttribute.value",
                        "the size of cublasLtMatmulHeuristicResult_t.algo.data",
                        "the kind of cublasLtMatmulHeuristicResult_t.wavesCount");
    }

    @Test
    void aFieldThatCannotBeCheckedIsRefused() {
        assertThatThrownBy(() -> Claim.madeBy(Uncheckable.class)).hasMessageContaining("Uncheckable.NAME");
    }

    private List<String> refuted(Class<?> binding) throws IOException {
        return Verdict.on(Claim.madeBy(binding), Toolkit.OLDEST, scratch).refuted();
    }
}
