package dev.lungo.runtime.profiler;

import static dev.lungo.runtime.profiler.Rig.us;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lungo.runtime.profiler.Rig.Written;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class FormatTest {
    private final Rig rig = new Rig();
    private final Profiler profiler = rig.profiler;

    @ParameterizedTest
    @ValueSource(strings = {"\"}],\\", "line\nfeed\0\u001b[2J", "ünï 日本 🦀", "\"rank\": 9"})
    void anyTextStaysText(String text) {
        profiler.putMetadata(text, text);
        Written trace = rig.capture(() -> {
            profiler.operation(text).put(text, List.of(text, Double.NaN)).close();
            profiler.activity(text, text).close();
            rig.device.kernel(text, 1, 1, 1, 2);
        });
        assertThat(trace.only("cpu_op", text).get("args").get(text).get(0).asString())
                .isEqualTo(text);
        assertThat(trace.laneName(trace.only("activity", text))).isEqualTo(text);
        assertThat(trace.names("kernel")).containsExactly(text);
        assertThat(trace.root().get("metadata").get(text).asString()).isEqualTo(text);
        assertThat(trace.text().replaceFirst("(?s).*?\"rank\": (\\d+).*", "$1")).isEqualTo("0");
    }

    @Test
    void halfASurrogatePairBecomesAQuestionMark() {
        Written trace = rig.capture(
                () -> profiler.operation("a\ud83e").put("b\ud83e", "c\udd80").close());
        assertThat(trace.only("cpu_op", "a?").get("args").get("b?").asString()).isEqualTo("c?");
    }

    @Test
    void theHeadSaysWhatReadersNeedAndTheEventsComeLast() {
        profiler.setRank("tcp", 1, 2, List.of(Map.of("pg_name", "0", "ranks", List.of(0, 1))));
        Written trace = rig.capture(() -> {}, "REQUEST_TRACE_ID=nightly");
        assertThat(trace.text()).contains("\"rank\": 1");
        assertThat(trace.root().propertyNames())
                .contains("schemaVersion", "lungoFormat", "traceName", "deviceProperties")
                .last()
                .isEqualTo("traceEvents");
        assertThat(trace.root().get("trace_id").asString()).isEqualTo("nightly");
        assertThat(trace.root().at("/distributedInfo/pg_count").intValue()).isOne();
        assertThat(trace.root().get("baseTimeNanoseconds").longValue()).isEqualTo(Rig.EPOCH_MILLIS * 1_000_000);
    }

    @Test
    void backToBackCapturesShareOnlyTheirVersions() {
        profiler.putVersion("engine", "7");
        profiler.putMetadata("note", "first");
        rig.capture(() -> {
            try (Span _ = profiler.operation("first")) {
                rig.device.launch(1, 1);
                rig.device.record(DeviceRecords::unknownRecord);
            }
        });
        rig.at(0);
        Written second = rig.capture(() -> {
            profiler.operation("second").close();
            rig.device.kernel("k", 1, 1, 5, 9);
        });
        assertThat(second.text()).doesNotContain("first");
        assertThat(second.only("kernel", "k").get("args").has("External id")).isFalse();
        assertThat(second.counter("unknown_record_kind")).isZero();
        assertThat(second.root().at("/versions/engine").asString()).isEqualTo("7");
    }

    @Test
    void namesAreTrueUnlessAliasesAreAskedFor() {
        Runnable work = () -> {
            rig.device.launch(1, 1);
            rig.device.kernel("pack_headmajor", 1, 1, 5, 9);
            rig.device.record(into -> into.work(
                    Category.KERNEL, "AllReduce", 0, 1, 2, us(10), us(20), Map.of("Collective name", "allreduce")));
        };
        Written plain = rig.capture(work);
        assertThat(plain.names("kernel")).containsExactly("pack_headmajor", "AllReduce");
        assertThat(plain.names("cuda_runtime")).containsExactly("launch");
        rig.at(0);
        Written aliased = rig.capture(work, "HTA_NAMES=true");
        assertThat(aliased.names("kernel").getFirst())
                .isEqualToIgnoringCase("pack_headmajor")
                .doesNotContain("dma");
        assertThat(aliased.names("kernel").getLast()).contains("ncclKernel", "AllReduce");
        assertThat(aliased.names("cuda_runtime")).containsExactly("cudaLaunchKernel");
    }

    @Test
    void onlyWorkThatSurvivesRoundingHasAStream() {
        Written trace = rig.capture(() -> {
            profiler.operation("host").put("stream", 3).close();
            rig.device.record(into -> into.work(Category.KERNEL, "tiny", 0, 1, 1, us(5) + 100, us(5) + 900, Map.of()));
            rig.device.record(into ->
                    into.work(Category.GPU_MEMCPY, "Memcpy HtoD", 0, 1, 2, us(6), us(8), Map.of("bytes", 50_000)));
        });
        assertThat(trace.events().stream().filter(event -> event.path("args").has("stream")))
                .containsExactly(trace.only("gpu_memcpy", "Memcpy HtoD"));
        assertThat(trace.only("gpu_memcpy", "Memcpy HtoD")
                        .get("args")
                        .get("memory bandwidth (GB/s)")
                        .doubleValue())
                .isEqualTo(25);
    }

    @Test
    void activitiesThatOverlapOrOutliveTheWindowGetLanesOfTheirOwn() {
        Span early = profiler.activity("Requests", "early");
        rig.at(100);
        Written trace = rig.capture(() -> {
            rig.at(200);
            var _ = profiler.activity("Requests", "late");
            rig.at(300);
            early.close();
        });
        assertThat(trace.of("activity"))
                .extracting(Written::start, Written::end, trace::laneName)
                .containsExactly(tuple(100_000L, 300_000L, "Requests"), tuple(200_000L, 1_000_000L, "Requests (2)"));
    }

    @Test
    void aThreadKeepsTheNameThatItHadWhenFirstSeen() throws InterruptedException {
        try (DirectCapture capture = rig.started("PROFILE_WITH_STACK=true", "PROFILE_PROFILE_MEMORY=true")) {
            Thread thread = Thread.ofVirtual().name("before").start(() -> {
                profiler.step().close();
                Thread.currentThread().setName("after");
            });
            thread.join();
            Written trace = Written.of(capture);
            JsonNode step = trace.only("user_annotation", "ProfilerStep#0");
            assertThat(trace.laneName(step)).isEqualTo("thread " + thread.threadId() + " (before)");
            assertThat(step.at("/args/Call stack").asString()).startsWith(FormatTest.class.getName());
            assertThat(step.at("/args/heap bytes").longValue()).isPositive();
        }
    }
}
