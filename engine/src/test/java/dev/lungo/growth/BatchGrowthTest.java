package dev.lungo.growth;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.LoadOptions;
import dev.lungo.Lungo;
import dev.lungo.Model;
import dev.lungo.engine.sample.LogitsRow;
import dev.lungo.engine.schedule.Request;
import dev.lungo.engine.schedule.Scheduler;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.testing.Fixtures;
import dev.lungo.testing.Growth;
import dev.lungo.testing.Pools;
import dev.lungo.testing.ScriptedProgram;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class BatchGrowthTest {
    private static final class ShortReply implements Request.Client {
        int ended;

        @Override
        public void accept(Request request, int position, LogitsRow logits) {
            if (position < 8) {
                request.append(1);
            } else {
                request.finish();
            }
        }

        @Override
        public void ended(Throwable failure) {
            ended += failure == null ? 1 : 0;
        }
    }

    @Test
    void embeddingIsLinear() {
        try (Model model = load("bert-embedder")) {
            Growth.assertLinear("texts to embed", 200, count -> {
                List<String> texts = Prose.sentences(count);
                return () -> model.embed(texts);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"bert-reranker", "qwen3-reranker"})
    void rerankingIsLinear(String name) {
        try (Model model = load(name)) {
            Growth.assertLinear("documents for " + name, 100, count -> {
                List<String> documents = Prose.sentences(count);
                return () -> model.rerank("Why is the sky blue?", documents).order();
            });
        }
    }

    /** Without a model, whose time would hide the scheduler's. */
    @Test
    void drainingAQueueIsLinear() {
        StepLimits limits = new StepLimits(64, 8, 32, 16);
        Growth.assertLinear("queued requests", 1000, count -> () -> {
            Scheduler scheduler = new Scheduler(
                    new ScriptedProgram(limits, 2, _ -> 1),
                    Pools.of(limits.pages(), true, _ -> {}),
                    2,
                    false,
                    System::nanoTime);
            ShortReply client = new ShortReply();
            for (int i = 0; i < count; i++) {
                Request request = new Request(new int[] {0}, 0, client);
                request.queueAs("caller " + i / 4);
                request.expireAfter(System.nanoTime(), Duration.ofHours(1).toNanos());
                scheduler.submit(request);
            }
            while (scheduler.step()) {}
            assertThat(client.ended).isEqualTo(count);
        });
    }

    /** Without the prefix cache, in which the smaller batch alone might fit. */
    private static Model load(String name) {
        return Lungo.load(
                Fixtures.path("retrieval/" + name).toString(),
                LoadOptions.builder().threads(1).prefixCache(false).build());
    }
}
