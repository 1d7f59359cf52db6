package dev.lungo.cuda.nvrtc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lungo.cuda.attention.AttentionKernels;
import dev.lungo.cuda.attention.CudnnPlans;
import dev.lungo.cuda.attention.Heads;
import dev.lungo.cuda.driver.Gpu;
import dev.lungo.cuda.headers.Toolkit;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.product.CublasPlans;
import dev.lungo.cuda.product.ProductKernels;
import dev.lungo.cuda.ranks.Packets;
import dev.lungo.cuda.ranks.SplitKernel;
import dev.lungo.cuda.rows.HeadSteps;
import dev.lungo.cuda.rows.Ranking;
import dev.lungo.cuda.rows.RowKernels;
import dev.lungo.cuda.weights.Packing;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.ir.Mask;
import dev.lungo.graph.ir.Op;
import dev.lungo.graph.ir.Rope;
import dev.lungo.graph.ir.RowFormat;
import dev.lungo.graph.ir.Stripe;
import dev.lungo.graph.weights.ElementType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernels through NVIDIA's own compiler, which the stand-in is not. */
@Tag("toolkit")
class RealCompilerTest {
    /** With the least shared memory of all that Lungo supports. */
    private static final Gpu SMALLEST = new Gpu(0, "any", 89, 128, 99 << 10, 0);

    private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};

    @ParameterizedTest
    @ValueSource(ints = {80, 89, 90})
    void everyKernelCompiles(int architecture) {
        Nvrtc nvrtc = new Nvrtc(Toolkit.nvrtc());
        variants().parallelStream().forEach(source -> assertCompiles(nvrtc, source, architecture));
    }

    @Test
    void theNewestCompilerTakesEveryKernelForANewerGpu() {
        // Two versions of NVRTC in one process would share their names, but each is opened by its own path.
        Nvrtc nvrtc = new Nvrtc(Toolkit.NEWEST.libraries());
        Set<String> seen = new HashSet<>();
        variants().stream()
                .filter(source -> seen.add(source.name()))
                .forEach(source -> assertCompiles(nvrtc, source, 120));
    }

    @Test
    void theVariantsCoverEverySourceFile() throws IOException {
        Path folder = Path.of(System.getProperty("lungo.root"), "cuda/src/main/resources/dev/lungo/cuda/kernels");
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(variants().stream()
                            .flatMap(source -> source.files().keySet().stream())
                            .distinct())
                    .containsExactlyInAnyOrderElementsOf(
                            files.map(file -> file.getFileName().toString()).toList());
        }
    }

    @Test
    void aFaultySourceIsReportedWithTheCompilersWords() {
        assertThatThrownBy(() -> new Nvrtc(Toolkit.nvrtc()).compile(KernelSource.of("likeliest", 32), 90))
                .isInstanceOf(CudaException.class)
                .hasMessageContainingAll("likeliest.cu", "SHARE", "sm_90");
    }

    private static void assertCompiles(Nvrtc nvrtc, KernelSource source, int architecture) {
        byte[] cubin = nvrtc.compile(source, architecture);
        assertThat(cubin).as("%s", source).startsWith(ELF);
        assertThat(new String(cubin, StandardCharsets.ISO_8859_1)).contains(".text." + source.name());
    }

    /** Every branch that a macro can choose, though not in every combination. */
    private static Set<KernelSource> variants() {
        Set<KernelSource> sources = new LinkedHashSet<>();
        for (ElementType type : ElementType.values()) {
            sources.add(product(type, 1));
        }
        for (ElementType type : List.of(ElementType.F32, ElementType.F16, ElementType.BF16, ElementType.Q5_K)) {
            sources.addAll(List.of(product(type, 16), product(type, 128), RowKernels.lookup(Packing.of(type))));
        }
        sources.add(CublasPlans.expandSource(Packing.of(ElementType.F16)));
        sources.add(CublasPlans.expandSource(Packing.of(ElementType.Q5_K)));

        sources.addAll(attention(128, KvType.F16, RowFormat.BF16, 4096));
        sources.addAll(attention(256, KvType.F16, RowFormat.F32, 1));
        sources.addAll(attention(80, KvType.Q8_0, RowFormat.BF16, 1));
        sources.addAll(attention(128, KvType.F32, RowFormat.F32, 1));
        sources.addAll(
                CudnnPlans.sources(new Heads(32, 8, 128, Mask.CAUSAL, KvType.F16, RowFormat.BF16, Stripe.WHOLE)));
        for (KvType type : List.of(KvType.F16, KvType.F32)) {
            Heads encoder = new Heads(12, 12, 32, Mask.BIDIRECTIONAL, type, RowFormat.F32, Stripe.WHOLE);
            Heads ring = new Heads(32, 8, 128, new Mask(4096), type, RowFormat.F32, new Stripe(1, 3));
            sources.addAll(AttentionKernels.of(ring, new StepShape(1, 1, 1, 4096), SMALLEST)
                    .getFirst()
                    .sources(ring));
            sources.addAll(AttentionKernels.of(encoder, new StepShape(512, 8, 8, 512), SMALLEST)
                    .getFirst()
                    .sources(encoder));
        }
        Op.Norm norm = new Op.Norm(Op.Norm.Kind.RMS, null, null, 0);
        Rope rope = new Rope(new float[16], 1, Rope.Pairing.NEIGHBOURS);
        for (KvType type : KvType.values()) {
            HeadSteps steps = type == KvType.F32 ? new HeadSteps(null, null, null) : new HeadSteps(norm, norm, rope);
            sources.add(RowKernels.storeHeads(80, type, steps));
        }

        for (RowKernels.Formula formula : RowKernels.Formula.values()) {
            sources.add(RowKernels.elementwise(formula, formula.ordinal() % 2 == 0 ? RowFormat.BF16 : RowFormat.F32));
        }
        sources.addAll(List.of(
                RowKernels.norm(4096, RowFormat.BF16),
                RowKernels.norm(24, RowFormat.F32),
                RowKernels.rotaryTable(),
                RowKernels.pool(),
                RowKernels.joinAttention(),
                Packets.SOURCE,
                SplitKernel.SOURCE,
                Ranking.SOURCE));
        return sources;
    }

    private static KernelSource product(ElementType type, int tokens) {
        return ProductKernels.of(type, 4096, tokens, SMALLEST.processors())
                .getFirst()
                .source(Packing.of(type));
    }

    private static List<KernelSource> attention(int headSize, KvType type, RowFormat output, int tokens) {
        Heads heads = new Heads(32, 8, headSize, Mask.CAUSAL, type, output, Stripe.WHOLE);
        return AttentionKernels.of(heads, new StepShape(tokens, 1, 1, 4096), SMALLEST)
                .getFirst()
                .sources(heads);
    }
}
