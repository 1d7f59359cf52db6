package dev.lungo.cuda.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cpu.conformance.TestWeight;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.ir.Network;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RankingTest {
    private static final float[] ODD = {
        Float.NaN, -Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.MAX_VALUE, -Float.MAX_VALUE
    };
    private static final int KINDS = 7;

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "70, 64, 64", "300, 297, 5", "4096, 4096, 64", "8300, 8195, 64", "8300, 4097, 2"})
    void theLikeliestAreTheFirstOfASort(int width, int vocabulary, int count) {
        try (Program program = program(width, KINDS)) {
            float[][] logits = Programs.run(program, IntStream.range(0, KINDS).toArray(), width);
            for (int row = 0; row < KINDS; row++) {
                check(program, logits, row, vocabulary, count);
            }
        }
    }

    @Test
    void rowsCanBeReadInAnyOrderAndWithAnyCount() {
        int rows = 150;
        try (Program program = program(4200, rows)) {
            float[][] logits = Programs.run(program, IntStream.range(0, rows).toArray(), 4200);
            for (int row = 0; row < rows; row++) {
                check(program, logits, row, 4200, 2);
            }
            check(program, logits, 149, 4200, 9);
            check(program, logits, 149, 4200, 3);
            check(program, logits, 149, 100, 3);
            check(program, logits, 140, 100, 3);
        }
    }

    @Test
    void eachStepIsRankedAnew() {
        try (Program program = program(300, KINDS)) {
            for (int id = 0; id < KINDS; id++) {
                check(program, Programs.run(program, new int[] {id}, 300), 0, 300, 4);
            }
        }
    }

    private static void check(Program program, float[][] logits, int row, int vocabulary, int count) {
        int[] tokens = new int[count];
        float[] values = new float[count];
        program.readLikeliest(row, vocabulary, count, tokens, values);
        // Adding zero makes the two zeros equal. Java's order puts NaN above infinity, and its sort is stable.
        int[] expected = IntStream.range(0, vocabulary)
                .boxed()
                .sorted(Comparator.comparingDouble((Integer token) -> logits[row][token] + 0f)
                        .reversed())
                .limit(count)
                .mapToInt(token -> token)
                .toArray();
        assertThat(tokens).as("row %d", row).isEqualTo(expected);
        assertThat(IntStream.range(0, count).mapToObj(i -> values[i] + 0f))
                .containsExactlyElementsOf(IntStream.of(expected)
                        .mapToObj(token -> logits[row][token] + 0f)
                        .toList());
    }

    private Program program(int width, int rows) {
        float[] table = new float[rows * width];
        for (int i = 0; i < table.length; i++) {
            table[i] = logit(i / width % KINDS, i % width);
        }
        Network network = Programs.network(
                List.of(), g -> g.embedTokens(TestWeight.of(width, table)).sampledRows());
        return Programs.onGpu(network, Programs.oneSequenceOf(rows), KvType.F16);
    }

    private float logit(int kind, int token) {
        return switch (kind) {
            case 0 -> (float) random.nextGaussian();
            case 1 -> random.nextInt(-300, 0);
            case 2 -> random.nextInt(100) == 0 ? ODD[random.nextInt(ODD.length)] : random.nextFloat();
            case 3 -> Float.NEGATIVE_INFINITY;
            case 4 -> random.nextBoolean() ? 0f : -0f;
            // The highest lie just inside the vocabulary, and higher ones just outside.
            case 5 -> token;
            // Any bits at all, so also subnormals and NaNs of both signs.
            default -> Float.intBitsToFloat(random.nextInt());
        };
    }
}
