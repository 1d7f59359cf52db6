package dev.lungo.cuda.cudnn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.lungo.cuda.testing.TestGpu;
import dev.lungo.cuda.tuning.Planner;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.ir.Mask;
import dev.lungo.runtime.plans.PlanStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds cuDNN's plans to the CPU's scalar attention. It is as valid on a GPU, with cuDNN 9.19 or later, as on the stand-in. */
class CudnnAttentionTest {
    private static final List<String> TAGS = List.of("cudnn-rank1", "cudnn-rank2");
    private static final Layer WIDE = new Layer(4, 2, 128, Mask.CAUSAL, false);

    @Test
    void chunksAndDecodesMatchTheCpuAtEveryDepth() {
        // A step of at most 128 tokens is replayed when its size recurs. Lengths end within pages, and at 32, 128 and
        // 512.
        IntStream shallow = IntStream.of(1, 1, 29, 1, 1, 45, 45, 5, 1, 2, 2, 2, 200, 175, 1, 1, 1, 1, 7, 7);
        // Only over many keys does the library split a decode among blocks.
        IntStream deep = TestGpu.isStandIn() ? IntStream.empty() : IntStream.of(500, 1100, 1, 1);
        assertThat(checkEveryCandidate(
                        new Prompt(WIDE, IntStream.concat(shallow, deep).toArray()), null))
                .isGreaterThanOrEqualTo(8);
    }

    @Test
    void outputsForABfloatProductMatchTheCpu() {
        Layer layer = new Layer(3, 1, 64, Mask.CAUSAL, true);
        assertThat(checkEveryCandidate(new Prompt(layer, 37, 37, 1, 1), null)).isEqualTo(2);
    }

    @Test
    void aSecondStartRestoresItsPlansAndRebuildsOnlyADamagedOne(@TempDir Path folder) throws IOException {
        Prompt prompt = new Prompt(WIDE, 37, 37, 1, 1);
        PlanStore store = PlanStore.at(folder.resolve("plans.txt"));
        checkEveryCandidate(prompt, store);
        Map<Path, Object> first = identities(folder.resolve("plans.txt.cudnn"));
        assertThat(first).hasSize(2 * TAGS.size());
        Path damaged = first.keySet().iterator().next();
        Files.write(damaged, Arrays.copyOf(Files.readAllBytes(damaged), 100));

        checkEveryCandidate(prompt, store);

        // A plan that is built is written to a new file, which then takes the old one's place.
        Map<Path, Object> second = identities(folder.resolve("plans.txt.cudnn"));
        assertThat(second.remove(damaged)).isNotNull().isNotEqualTo(first.remove(damaged));
        assertThat(second).isEqualTo(first);
    }

    /** Gives the number of keys that had such candidates. */
    private static int checkEveryCandidate(Prompt prompt, @Nullable PlanStore store) {
        try (Program program = prompt.onGpu(TestGpu.libraries(), store)) {
            prompt.run(program);
            List<Planner.Search<?>> searches = Prompt.attentions(program).stream()
                    .filter(search -> Prompt.tags(search).containsAll(TAGS))
                    .toList();
            assertThat(searches)
                    .as("keys that offer %s; 'lungo doctor' says whether cuDNN is found", TAGS)
                    .isNotEmpty();
            assertAll(TAGS.stream().map(tag -> () -> prompt.checkUnder(tag, program, searches)));
            return searches.size();
        }
    }

    private static Map<Path, Object> identities(Path folder) throws IOException {
        Map<Path, Object> identities = new TreeMap<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                identities.put(
                        file,
                        Files.readAttributes(file, BasicFileAttributes.class).fileKey());
            }
        }
        return identities;
    }
}
