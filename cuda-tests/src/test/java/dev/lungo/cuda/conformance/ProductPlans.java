package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.cpu.conformance.TestWeight.Fill;
import dev.lungo.cuda.conformance.ProductCase.Added;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.weights.BlockDecoder;
import dev.lungo.graph.weights.ElementType;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The checks that the product tests share out, so that each class compiles a bearable number of kernels. */
final class ProductPlans {
    private ProductPlans() {}

    /** Every plan, with rows and columns that fill no tile, and with each thing that can be added. */
    static void checkEveryPlan(ElementType type, int tokens) {
        // More than the most chunks that any plan for this many tokens has in flight.
        int chunks = tokens <= 8 ? 66 : tokens <= 64 ? 18 : 4;
        int rows = tokens <= 64 ? 75 : 291;
        TestWeight deep = weight(type, rows, 128 * chunks + 27, Fill.RANDOM);
        assertThat(ProductCase.of(deep, Added.NOTHING).checkEveryPlan(tokens)).isNotEmpty();
        // Here most warps of a split have no work.
        ProductCase.of(weight(type, 131, 27, Fill.RANDOM), Added.BIAS).checkEveryPlan(tokens);
        ProductCase.of(weight(type, 37, 300, Fill.RANDOM), Added.RESIDUAL).checkEveryPlan(tokens);
    }

    /** A lookup, and one plan of each kind, for each kind of codes and scales. */
    static void checkType(ElementType type) {
        // Each kind fills its own rows, which every sum keeps apart.
        TestWeight weight = TestWeight.stack(Stream.of(Fill.values())
                .map(fill -> weight(type, 17, 390, fill))
                .toList());
        checkLookup(weight);
        ProductCase product = ProductCase.of(weight, Added.NOTHING);
        boolean isSingle = type == ElementType.F32;
        product.checkFirstPlans(7, isSingle ? "plain" : "stream");
        product.checkFirstPlans(70, isSingle ? "plain" : "tiles", "cublaslt");
    }

    /** With the fewest whole blocks that hold this many columns. */
    static TestWeight weight(ElementType type, int rows, int leastColumns, Fill fill) {
        int columns = Math.ceilDiv(leastColumns, type.blockElements()) * type.blockElements();
        return TestWeight.of(type, rows, columns, fill, new Random(31L * rows + columns));
    }

    private static void checkLookup(TestWeight table) {
        Network network = Programs.network(List.of(), g -> g.embedTokens(table).sampledRows());
        int[] ids =
                IntStream.range(0, table.rows()).map(i -> table.rows() - 1 - i).toArray();
        float[] values = BlockDecoder.decode(table);
        try (Program program = Programs.onGpu(network, Programs.oneSequenceOf(ids.length), KvType.F16)) {
            float[][] actual = Programs.run(program, ids, table.columns());
            for (int i = 0; i < ids.length; i++) {
                Bounded.exactly(values, ids[i] * table.columns(), table.columns())
                        .check(actual[i], 0, "row " + ids[i] + " of " + table.type());
            }
        }
    }
}
