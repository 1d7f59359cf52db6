package dev.lungo.cuda.standin;

import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtDestroy;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmul;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulAlgoConfigGetAttribute;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulAlgoGetHeuristic;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulDescCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulDescDestroy;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulDescSetAttribute;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulPreferenceCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulPreferenceDestroy;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatmulPreferenceSetAttribute;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatrixLayoutCreate;
import static dev.lungo.cuda.cublas.CublasLtFunction.cublasLtMatrixLayoutDestroy;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lungo.cuda.cublas.CublasLtFunction;
import dev.lungo.cuda.cublas.CublasLtHeader;
import dev.lungo.cuda.driver.CapturedGraph;
import dev.lungo.cuda.driver.Grid;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Library;
import dev.lungo.cuda.nvrtc.KernelSource;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls the double of cuBLASLt directly, so that it does not lean on the code that it is there to test. */
@Tag("stand-in")
class CublasLtDoubleTest {
    private static final int OUTPUTS = 16;
    private static final int TOKENS = 8;
    private static final int INPUTS = 96;
    private static final int WORKSPACE_BYTES = 4096;

    private final Rig rig = new Rig();
    private final Arena arena = Arena.ofConfined();
    private final Library<CublasLtFunction> library = StandIn.libraries().open("libcublasLt.so.13", null, "");
    private final List<Runnable> endings = new ArrayList<>();
    private final long handle = create(cublasLtCreate, cublasLtDestroy);
    private final long operation = create(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, 68, 0);
    private final long preference = create(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);

    private final Random random = new Random(4);
    private final int[] weights = bfloatsAsFloats(OUTPUTS * INPUTS);
    private final int[] inputs = bfloatsAsFloats(TOKENS * INPUTS);
    private final long output = rig.memory.allocate(4 * OUTPUTS * TOKENS + 256, "a test");
    private final long workspace = rig.memory.allocate(WORKSPACE_BYTES, "a test");
    private int type = CublasLtHeader.CUDA_R_16BF;

    @BeforeEach
    void describe() {
        set(cublasLtMatmulDescSetAttribute, operation, CublasLtHeader.CUBLASLT_MATMUL_DESC_TRANSA, 1, 4);
        set(
                cublasLtMatmulPreferenceSetAttribute,
                preference,
                CublasLtHeader.CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                WORKSPACE_BYTES,
                8);
    }

    @AfterEach
    void close() {
        StandIn.reset();
        endings.forEach(Runnable::run);
        rig.close();
        arena.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {CublasLtHeader.CUDA_R_16BF, CublasLtHeader.CUDA_R_32F})
    void everyAlgorithmGivesTheProductWithItsResidualAndBias(int inputType) {
        type = inputType;
        int[] residual = bfloatsAsFloats(OUTPUTS * TOKENS);
        int[] bias = bfloatsAsFloats(OUTPUTS);
        set(
                cublasLtMatmulDescSetAttribute,
                operation,
                CublasLtHeader.CUBLASLT_MATMUL_DESC_EPILOGUE,
                CublasLtHeader.CUBLASLT_EPILOGUE_BIAS,
                4);
        set(
                cublasLtMatmulDescSetAttribute,
                operation,
                CublasLtHeader.CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                rig.upload(bias),
                8);
        assertThat(offers(TOKENS)).hasSize(4).allSatisfy(algorithm -> {
            int[] actual = multiply(algorithm, rig.upload(residual));
            for (int i = 0; i < actual.length; i++) {
                double expected = value(residual[i]) + value(bias[i % OUTPUTS]);
                for (int k = 0; k < INPUTS; k++) {
                    expected += value(weights[i % OUTPUTS * INPUTS + k]) * value(inputs[i / OUTPUTS * INPUTS + k]);
                }
                assertThat(value(actual[i])).isCloseTo(expected, within(1e-4));
            }
        });
    }

    @Test
    void onlyUnsplitAlgorithmsHaveTheBitsOfAnMmaLoop() {
        rig.stream.launch(
                rig.kernels.get(KernelSource.of("test_product", 32)),
                new Grid(1, 1),
                upload(weights),
                upload(inputs),
                INPUTS / 2,
                output);
        int[] ofKernel = rig.download(output, OUTPUTS * TOKENS);
        assertThat(offers(TOKENS).stream().map(algorithm -> Arrays.equals(multiply(algorithm, 0), ofKernel)))
                .containsExactly(false, true, true, true);
    }

    @Test
    void splitKComesFirstForFewTokensUnlessItIsMaskedOrHasNoRoom() {
        assertThat(splits(8)).containsExactly(2, 1, 1, 1);
        assertThat(splits(9)).containsExactly(1, 1, 1, 2);
        assertThat(splits(33)).containsExactly(1, 1, 1);
        set(
                cublasLtMatmulPreferenceSetAttribute,
                preference,
                CublasLtHeader.CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                0,
                4);
        assertThat(splits(8)).containsExactly(1, 1, 1);
    }

    @Test
    void aTestCanAskForAnAlgorithmThatIsWrongOrFails() {
        StandIn.set(Setting.CUBLAS_LT_WRONG_ALGORITHM, 1);
        assertThat(multiply(offers(TOKENS).getFirst(), 0))
                .isNotEqualTo(multiply(offers(TOKENS).getLast(), 0));
        StandIn.set(Setting.CUBLAS_LT_FAILING_ALGORITHM, 1);
        assertThat(enqueue(offers(TOKENS).getFirst(), upload(weights), upload(inputs), 0, WORKSPACE_BYTES))
                .isEqualTo(13);
    }

    @Test
    void misalignedOrShortMemoryIsRefused() {
        long split = offers(TOKENS).getFirst();
        long a = upload(weights);
        long b = upload(inputs);
        assertThat(enqueue(split, a, b, output + 128, WORKSPACE_BYTES)).isEqualTo(15);
        assertThat(enqueue(split, a, b, 0, 512)).isEqualTo(15);
        assertThat(enqueue(split, a, b, 0, 2 * WORKSPACE_BYTES)).isEqualTo(7);
        assertThat(enqueue(split, b, a, 0, WORKSPACE_BYTES)).isEqualTo(7);
    }

    @Test
    void aProductCanBeCapturedOnlyAfterAnOrdinaryOne() {
        long algorithm = offers(TOKENS).getLast();
        long a = upload(weights);
        long b = upload(inputs);
        assertThatThrownBy(() -> rig.stream.capture(
                        () -> assertThat(enqueue(algorithm, a, b, 0, 0)).isEqualTo(13)))
                .isInstanceOf(CudaException.class)
                .hasMessageContaining("(901)");
        int[] ordinary = multiply(algorithm, 0);
        try (CapturedGraph graph = rig.stream.capture(
                () -> assertThat(enqueue(algorithm, a, b, 0, 0)).isZero())) {
            rig.stream.fill(output, 4 * OUTPUTS * TOKENS, 0);
            rig.stream.replay(graph);
            assertThat(rig.download(output, OUTPUTS * TOKENS)).isEqualTo(ordinary);
        }
    }

    /** The addresses of the algorithms. */
    private List<Long> offers(int tokens) {
        MemorySegment results = arena.allocate(CublasLtHeader.cublasLtMatmulHeuristicResult_t, 8);
        MemorySegment count = arena.allocate(JAVA_INT);
        long d = layout(0, OUTPUTS, tokens);
        call(
                cublasLtMatmulAlgoGetHeuristic,
                handle,
                operation,
                layout(type, INPUTS, OUTPUTS),
                layout(type, INPUTS, tokens),
                d,
                d,
                preference,
                8,
                results.address(),
                count.address());
        return results.elements(CublasLtHeader.cublasLtMatmulHeuristicResult_t)
                .limit(count.get(JAVA_INT, 0))
                .map(MemorySegment::address)
                .toList();
    }

    private Stream<Integer> splits(int tokens) {
        MemorySegment answer = arena.allocate(JAVA_INT);
        return offers(tokens).stream().map(algorithm -> {
            call(
                    cublasLtMatmulAlgoConfigGetAttribute,
                    algorithm,
                    CublasLtHeader.CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
                    answer.address(),
                    4,
                    0);
            return answer.get(JAVA_INT, 0);
        });
    }

    private int[] multiply(long algorithm, long residual) {
        rig.stream.fill(output, 4 * OUTPUTS * TOKENS, -1);
        assertThat(enqueue(algorithm, upload(weights), upload(inputs), residual, WORKSPACE_BYTES))
                .isZero();
        return rig.download(output, OUTPUTS * TOKENS);
    }

    private long enqueue(long algorithm, long a, long b, long residual, long workspaceBytes) {
        long factors = arena.allocateFrom(JAVA_FLOAT, 1, residual == 0 ? 0 : 1).address();
        long d = layout(0, OUTPUTS, TOKENS);
        return library.call(
                cublasLtMatmul,
                handle,
                operation,
                factors,
                a,
                layout(type, INPUTS, OUTPUTS),
                b,
                layout(type, INPUTS, TOKENS),
                factors + 4,
                residual == 0 ? output : residual,
                d,
                output,
                d,
                algorithm,
                workspace,
                workspaceBytes,
                rig.stream.lend());
    }

    private long upload(int[] floats) {
        return rig.upload(
                type == CublasLtHeader.CUDA_R_32F
                        ? floats
                        : IntStream.range(0, floats.length / 2)
                                .map(i -> (floats[2 * i] >>> 16) | floats[2 * i + 1])
                                .toArray());
    }

    private long layout(int elements, int rows, int columns) {
        return create(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, elements, rows, columns, rows);
    }

    private void set(CublasLtFunction setter, long object, int attribute, long value, int bytes) {
        call(setter, object, attribute, arena.allocateFrom(JAVA_LONG, value).address(), bytes);
    }

    private long create(CublasLtFunction creator, CublasLtFunction destroyer, long... others) {
        MemorySegment answer = arena.allocate(JAVA_LONG);
        long[] arguments = new long[others.length + 1];
        arguments[0] = answer.address();
        System.arraycopy(others, 0, arguments, 1, others.length);
        call(creator, arguments);
        endings.add(() -> call(destroyer, answer.get(JAVA_LONG, 0)));
        return answer.get(JAVA_LONG, 0);
    }

    private void call(CublasLtFunction function, long... arguments) {
        assertThat(library.call(function, arguments)).as("%s", function).isZero();
    }

    private int[] bfloatsAsFloats(int count) {
        return IntStream.generate(() -> Float.floatToRawIntBits((float) random.nextGaussian()) & 0xffff0000)
                .limit(count)
                .toArray();
    }

    private static double value(int bits) {
        return Float.intBitsToFloat(bits);
    }
}
