package dev.lungo.cuda.cudnn;

import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendFinalize;
import static dev.lungo.cuda.cudnn.CudnnFunction.cudnnBackendSetAttribute;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_HANDLE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_MATMUL_COMP_TYPE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_ATTR_OPERATION_MATMUL_DESC;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_MATMUL_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_DATA_FLOAT;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_DATA_TYPE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_HANDLE;
import static dev.lungo.cuda.cudnn.CudnnHeader.CUDNN_TYPE_INT64;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.cudnn.Descriptors.Descriptor;
import dev.lungo.cuda.driver.CapturedGraph;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.nvrtc.DiskCache;
import dev.lungo.cuda.testing.Rig;
import dev.lungo.cuda.testing.StandIn;
import dev.lungo.cuda.testing.StandIn.Setting;
import dev.lungo.graph.backend.StepLimits;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The binding's own rules, and that the double punishes each mistake that the real library does. */
@Tag("stand-in")
class CudnnTrapsTest {
    private static final int BAD_PARAM = 2000;
    private static final int HEAD_SIZE = 8;
    private static final int ROW_WORDS = HEAD_SIZE / 2;
    private static final int ONES = 0x3c003c00;
    private static final AttentionGraph GRAPH = new AttentionGraph(1, 1, HEAD_SIZE, 2, StepLimits.PAGE, 1);

    private final Rig rig = new Rig();
    private final CudnnLibrary library = new CudnnLibrary(StandIn.libraries());

    @AfterEach
    void close() {
        StandIn.reset();
        rig.close();
    }

    @Test
    void nanPastTheLengthSpoilsOnlyTheFirstEngine() {
        try (Cudnn cudnn = open(null)) {
            assertThat(run(cudnn.plan(GRAPH, 1), 0)).containsOnly(ONES);
            assertThat(run(cudnn.plan(GRAPH, 2), -1)).containsOnly(ONES);
            assertThat(Float.float16ToFloat((short) run(cudnn.plan(GRAPH, 1), -1)[0]))
                    .isNaN();
        }
    }

    @Test
    void aPlanCanBeCapturedOnlyAfterItHasRun() {
        try (Cudnn cudnn = open(null)) {
            ExecutionPlan plan = cudnn.plan(GRAPH, 1);
            AttentionGraph.Addresses at = operands(0);
            assertThatThrownBy(() -> rig.stream.capture(() -> plan.enqueue(rig.stream, at, 1)))
                    .isInstanceOf(CudaException.class)
                    .hasMessageContaining("first execution");
            run(plan, 0);
            try (CapturedGraph graph = rig.stream.capture(() -> plan.enqueue(rig.stream, at, 1))) {
                rig.stream.replay(graph);
                assertThat(rig.download(at.output(), 2 * ROW_WORDS)).containsOnly(ONES);
            }
        }
    }

    @Test
    void theSecondCountOfEnginesIsTheOneThatHolds() {
        StandIn.set(Setting.CUDNN_ENGINES, 1);
        try (Cudnn cudnn = open(null)) {
            assertThat(run(cudnn.plan(GRAPH, 1), 0)).containsOnly(ONES);
            assertThatThrownBy(() -> cudnn.plan(GRAPH, 2))
                    .isInstanceOf(CudaException.class)
                    .hasMessageContainingAll("no engine of rank 2", "it offers 1");
        }
    }

    @Test
    void withoutTheUnusedLogAndAddThePlanBuildsAndThenFaults() {
        withHandle((handle, descriptors) -> {
            // The causal mask has the only other ADD, and one query needs no such mask.
            AttentionGraph decode = new AttentionGraph(1, 1, HEAD_SIZE, 1, StepLimits.PAGE, 1);
            Descriptor engine = enginesWithout(".*POINTWISE_(LOG|ADD)\\)", decode, handle, descriptors)
                    .getFirst();
            byte[] serialised = descriptors
                    .create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, () -> "test")
                    .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
                    .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine)
                    .finish()
                    .getText(CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION);
            ExecutionPlan plan = ExecutionPlan.restore(library, handle, decode, serialised);
            assertThatThrownBy(() -> run(plan, 0))
                    .isInstanceOf(CudaException.class)
                    .hasMessageContainingAll("(700)", "LOG and ADD");
            plan.close();
        });
    }

    @Test
    void anotherFormulaHasNoEngine() {
        withHandle((handle, descriptors) -> {
            assertThat(enginesWithout("nothing", GRAPH, handle, descriptors)).hasSize(2);
            assertThat(enginesWithout(".*POINTWISE_CMP_GE\\)", GRAPH, handle, descriptors))
                    .isEmpty();
        });
    }

    @Test
    void aDescriptorIsOfUseOnlyOnceFinishedAndFixedFromThenOn() {
        try (Descriptors descriptors = new Descriptors(library)) {
            Descriptor settings = descriptors.create(CUDNN_BACKEND_MATMUL_DESCRIPTOR, () -> "test");
            Descriptor product = descriptors.create(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR, () -> "test");
            assertThatThrownBy(settings::finish).hasMessageContaining("is not set");
            assertThatThrownBy(() -> settings.set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_INT64, 0))
                    .hasMessageContaining("has type");
            settings.set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
            assertThatThrownBy(() -> product.set(CUDNN_ATTR_OPERATION_MATMUL_DESC, settings))
                    .hasMessageContaining("before it is finalized");
            product.set(CUDNN_ATTR_OPERATION_MATMUL_DESC, settings.finish());
            assertThatThrownBy(() -> settings.set(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT))
                    .hasMessageContaining("finalized already");
        }
    }

    @Test
    void aRefusalNamesTheDescriptorTheAttributeAndTheLibrarysReason() {
        try (Cudnn cudnn = open(null)) {
            StandIn.fail(cudnnBackendSetAttribute, 3, BAD_PARAM);
            assertThatThrownBy(() -> cudnn.plan(GRAPH, 1))
                    .isInstanceOf(CudaException.class)
                    .hasMessage(
                            "cudnnBackendSetAttribute of cuDNN 9.19.0 failed for CUDNN_ATTR_TENSOR_STRIDES of CUDNN_BACKEND_TENSOR_DESCRIPTOR (QUERY_COUNT) with CUDNN_STATUS_BAD_PARAM (2000): a test asked for this failure");
        }
    }

    @Test
    void aBuildThatFailsAtAnyDescriptorLeavesNoneBehind() {
        long start = StandIn.calls(cudnnBackendFinalize);
        try (Cudnn cudnn = open(null)) {
            cudnn.plan(GRAPH, 1);
            long steps = StandIn.calls(cudnnBackendFinalize) - start;
            assertThat(steps).isGreaterThan(50);
            Map<String, Long> before = StandIn.live();
            for (int step = 1; step <= steps; step++) {
                StandIn.fail(cudnnBackendFinalize, step, BAD_PARAM);
                assertThatThrownBy(() -> cudnn.plan(GRAPH, 2))
                        .isInstanceOf(CudaException.class)
                        .hasMessageContaining("_DESCRIPTOR (");
                assertThat(StandIn.live()).as("after step %d", step).isEqualTo(before);
            }
        }
    }

    @Test
    void aKeptPlanServesOnlyItsOwnGraphRankAndVersion(@TempDir Path folder) {
        long building = finalized(folder, GRAPH, 1);
        assertThat(finalized(folder, GRAPH, 1)).isEqualTo(1).isLessThan(building);
        assertThat(finalized(folder, GRAPH, 2)).isEqualTo(building);
        assertThat(finalized(folder, new AttentionGraph(1, 1, HEAD_SIZE, 2, StepLimits.PAGE, 2), 1))
                .isEqualTo(building);
        StandIn.set(Setting.CUDNN_VERSION, 92000);
        assertThat(finalized(folder, GRAPH, 1)).isEqualTo(building);
    }

    @Test
    void aKeptPlanThatTheLibraryRefusesIsBuiltAgain(@TempDir Path folder) {
        long building = finalized(folder, GRAPH, 1);
        StandIn.fail(cudnnBackendFinalize, 1, BAD_PARAM);
        assertThat(finalized(folder, GRAPH, 1)).isEqualTo(1 + building);
    }

    private Cudnn open(@Nullable Path folder) {
        return new Cudnn(StandIn.libraries(), rig.context.gpu(), new DiskCache(folder));
    }

    /** How many descriptors a new handle finalizes to get the plan, which must work. */
    private long finalized(Path folder, AttentionGraph graph, int rank) {
        long before = StandIn.calls(cudnnBackendFinalize);
        try (Cudnn cudnn = open(folder)) {
            ExecutionPlan plan = cudnn.plan(graph, rank);
            long count = StandIn.calls(cudnnBackendFinalize) - before;
            assertThat(run(plan, 0)).containsOnly(ONES);
            return count;
        }
    }

    private int[] run(ExecutionPlan plan, int unusedWord) {
        AttentionGraph.Addresses at = operands(unusedWord);
        plan.enqueue(rig.stream, at, 1);
        return rig.download(at.output(), 2 * ROW_WORDS);
    }

    /** Two queries over two keys whose values are all ones, so that every output is one. */
    private AttentionGraph.Addresses operands(int unusedWord) {
        int[] page = new int[StepLimits.PAGE * ROW_WORDS];
        Arrays.setAll(page, i -> i < 2 * ROW_WORDS ? ONES : unusedWord);
        int[] rows = new int[2 * ROW_WORDS];
        return new AttentionGraph.Addresses(
                rig.upload(rows),
                rig.upload(page),
                rig.upload(page),
                rig.upload(rows),
                rig.upload(0),
                rig.upload(2),
                rig.upload(2),
                rig.memory.allocate(4096, "a test"));
    }

    private void withHandle(BiConsumer<Long, Descriptors> test) {
        try (Arena arena = Arena.ofConfined();
                Descriptors descriptors = new Descriptors(library)) {
            MemorySegment handle = arena.allocate(JAVA_LONG);
            library.call(CudnnFunction.cudnnCreate, () -> "test", handle.address());
            try {
                test.accept(handle.get(JAVA_LONG, 0), descriptors);
            } finally {
                library.release(CudnnFunction.cudnnDestroy, () -> "test", handle.get(JAVA_LONG, 0));
            }
        }
    }

    private static List<Descriptor> enginesWithout(
            String pattern, AttentionGraph graph, long handle, Descriptors descriptors) {
        GraphBuilder builder = new GraphBuilder(descriptors);
        graph.write(builder);
        List<Descriptor> kept = builder.operations().stream()
                .filter(operation -> !operation.toString().matches(pattern))
                .toList();
        return ExecutionPlan.engines(descriptors, handle, kept, graph::toString);
    }
}
