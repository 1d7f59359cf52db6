package dev.lungo.cuda.cudnn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.cuda.conformance.Programs;
import dev.lungo.cuda.link.LibrarySearch;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.runtime.plans.Candidate;
import dev.lungo.runtime.plans.PlanStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One sequence that passes through a {@link Layer} in chunks, in shuffled pages, and what the CPU makes of it. */
final class Prompt {
    /** Of a row's root mean square. Queries, weights and outputs are each rounded to F16, by up to 2^-11. */
    private static final double TOLERANCE = 2e-3;
    /** Both sides also round their outputs to BF16, by up to 2^-8. */
    private static final double BFLOAT_TOLERANCE = 5e-3;

    private static final int SPARE_PAGES = 5;

    private final Layer layer;
    private final int[] chunks;
    private final int[] ids;
    private final int[] pages;
    private final StepLimits limits;
    private final List<float[]> expected;

    Prompt(Layer layer, int... chunks) {
        this.layer = layer;
        this.chunks = chunks;
        Random random = new Random(2);
        ids = random.ints(IntStream.of(chunks).sum(), 0, Layer.VOCABULARY).toArray();
        int used = StepLimits.pagesFor(ids.length);
        limits = new StepLimits(IntStream.of(chunks).max().orElseThrow(), 1, ids.length, used + SPARE_PAGES);
        // The first and last pages stay free, since an engine might take one of them in place of a page beyond the
        // length.
        pages = random.ints(1, limits.pages() - 1).distinct().limit(used).toArray();
        try (Program cpu = layer.onCpu(limits)) {
            expected = run(cpu);
        }
    }

    StepLimits limits() {
        return limits;
    }

    Program onGpu(LibrarySearch libraries, @Nullable PlanStore store) {
        return layer.onGpu(libraries, Layer.options(limits, KvType.F16, store, false));
    }

    /** Runs it with the plans that are in use, and gives the searches for its attentions. */
    List<Planner.Search<?>> check(Program program, String what) {
        List<float[]> actual = run(program);
        for (int position = 0; position < ids.length; position++) {
            double errors = 0;
            double squares = 0;
            for (int i = 0; i < layer.width(); i++) {
                errors += Math.pow(actual.get(position)[i] - expected.get(position)[i], 2);
                squares += Math.pow(expected.get(position)[i], 2);
            }
            double error = Math.sqrt(errors / squares);
            assertThat(error <= (layer.bfloat() ? BFLOAT_TOLERANCE : TOLERANCE))
                    .withFailMessage(
                            "With %s, position %d of chunks %s is off by %s in %s",
                            what, position, Arrays.toString(chunks), error, layer)
                    .isTrue();
        }
        return attentions(program);
    }

    /** Runs it with this candidate for every search, and fails if any step fell back on another. */
    void checkUnder(String tag, Program program, List<Planner.Search<?>> searches) {
        for (Planner.Search<?> search : searches) {
            // The cache would only log why a plan cannot be built.
            var _ = candidate(search, tag).factory().get();
            search.adopt(tag);
        }
        check(program, tag);
        // A candidate that has failed cannot be adopted.
        searches.forEach(search -> search.adopt(tag));
    }

    /** Every slot that holds no token holds NaN. Gives the output of each position. */
    List<float[]> run(Program program) {
        IntStream.range(0, limits.pages()).forEach(program::poison);
        List<float[]> rows = new ArrayList<>();
        for (int count : chunks) {
            program.step().clear();
            program.step().add(ids, rows.size(), count, pages, count);
            program.run();
            for (int row = 0; row < count; row++) {
                rows.add(new float[layer.width()]);
                program.readLogits(row, rows.getLast());
            }
        }
        return rows;
    }

    /** For the keys that steps have met without a settled plan. */
    static List<Planner.Search<?>> attentions(Program program) {
        return Programs.searches(program, key -> key.family().startsWith("attention"));
    }

    static List<String> tags(Planner.Search<?> search) {
        return search.candidates().stream().map(Candidate::tag).toList();
    }

    static Candidate<?> candidate(Planner.Search<?> search, String tag) {
        return search.candidates().stream()
                .filter(candidate -> candidate.tag().equals(tag))
                .findFirst()
                .orElseThrow(
                        () -> new AssertionError(search.key() + " does not offer " + tag + ". Is cuDNN installed?"));
    }
}
