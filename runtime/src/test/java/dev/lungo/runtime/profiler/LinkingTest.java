package dev.lungo.runtime.profiler;

import static dev.lungo.runtime.profiler.Rig.us;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lungo.runtime.profiler.DeviceRecords.Wait;
import dev.lungo.runtime.profiler.Rig.Written;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class LinkingTest {
    private final Rig rig = new Rig();
    private final Profiler profiler = rig.profiler;
    private final ScriptedDevice device = rig.device;

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7})
    void workIsLinkedToTheTopOfBothStacksInWhateverOrderItArrives(long seed) {
        device.seed = seed;
        long wide = 1L << 40;
        Written trace = rig.capture(() -> {
            try (Span _ = profiler.annotation("layer");
                    Span _ = profiler.operation("outer")) {
                device.launch(wide + 11, 8);
                try (Span _ = profiler.operation("inner")) {
                    device.launch(11, 14);
                }
                rig.at(15);
            }
            device.launch(13, 16);
            device.kernel("first", 1, wide + 11, 20, 120);
            device.kernel("second", 1, 11, 140, 180);
            device.kernel("unlinked", 1, 13, 200, 210);
        });
        assertThat(id(trace.only("kernel", "first"))).isEqualTo(id(trace.only("cpu_op", "outer")));
        assertThat(id(trace.only("kernel", "second"))).isEqualTo(id(trace.only("cpu_op", "inner")));
        assertThat(trace.only("kernel", "unlinked").get("args").has("External id"))
                .isFalse();
        assertThat(trace.only("kernel", "first").at("/args/correlation").longValue())
                .isEqualTo(wide + 11);

        JsonNode annotation = trace.only("gpu_user_annotation", "layer");
        assertThat(List.of(Written.start(annotation), Written.end(annotation))).containsExactly(19_999L, 180_001L);
        assertThat(id(annotation)).isEqualTo(id(trace.only("user_annotation", "layer")));
        assertThat(annotation.get("args").has("stream")).isFalse();

        assertThat(trace.of("ac2g").stream().filter(flow -> flow.get("id").longValue() == 11))
                .extracting(
                        flow -> flow.get("ph").asString(),
                        Written::start,
                        flow -> flow.path("bp").asString(""))
                .containsExactly(tuple("s", 14_000L, ""), tuple("f", 140_000L, "e"));

        String span = Thread.currentThread().getName() + " (0)";
        assertThat(trace.only("Trace", span).at("/args/Op count").intValue()).isEqualTo(3);
        JsonNode twin = trace.only("Trace", "Device: " + span);
        assertThat(List.of(Written.start(twin), Written.end(twin))).containsExactly(20_000L, 180_000L);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 2, 3})
    void aWaitIsLinkedToTheLatestEarlierRecordOfItsEvent(long seed) {
        device.seed = seed;
        Written trace = rig.capture(() -> {
            device.record(into -> into.eventRecorded(7, 1, 10));
            device.record(into -> into.eventRecorded(7, 2, 20));
            device.record(into -> into.waited(Wait.EVENT, 0, 0, 7, 25, us(50), us(60)));
            device.record(into -> into.eventRecorded(7, 3, 30));
            device.record(into -> into.waited(Wait.STREAM_FOR_EVENT, 0, 1, 8, 35, us(70), us(80)));
            device.record(into -> into.waited(Wait.STREAM_FOR_EVENT, 0, 9, 7, 36, us(70), us(80)));
            device.record(into -> into.waited(Wait.DEVICE, 0, 0, 0, 40, us(75), us(300)));
            device.kernel("late", 1, 37, 78, 200);
        });
        JsonNode known = trace.only("cuda_sync", "Event Sync").get("args");
        assertThat(known.get("wait_on_stream").intValue()).isEqualTo(2);
        assertThat(known.get("wait_on_cuda_event_record_corr_id").intValue()).isEqualTo(20);
        JsonNode onBusyStream = trace.only("cuda_sync", "Stream Wait Event").get("args");
        assertThat(onBusyStream.get("stream").intValue()).isOne();
        assertThat(onBusyStream.get("wait_on_stream").intValue()).isEqualTo(-1);
        assertThat(trace.laneName(trace.only("cuda_sync", "Context Sync"))).isEqualTo("Device 0");
    }

    @Test
    void streamWaitsCanBeLeftOut() {
        Written trace = rig.capture(
                () -> {
                    device.kernel("k", 1, 1, 1, 2);
                    device.record(into -> into.waited(Wait.STREAM_FOR_EVENT, 0, 1, 8, 2, us(70), us(80)));
                },
                "ACTIVITIES_DISPLAY_CUDA_SYNC_WAIT_EVENTS=false");
        assertThat(trace.of("cuda_sync")).isEmpty();
    }

    @Test
    void whatCrossesTheWindowsEdgeIsClippedAndMarked() {
        rig.at(100);
        Written trace = rig.capture(() -> {
            var _ = profiler.annotation("left open");
            device.kernel("before", 1, 1, 10, 90);
            device.kernel("entering", 1, 2, 95, 130);
            device.kernel("leaving", 1, 3, 900, 1100);
        });
        assertThat(trace.of("kernel"))
                .extracting(
                        Written::start,
                        Written::end,
                        kernel -> kernel.at("/args/clipped").booleanValue())
                .containsExactly(tuple(100_000L, 130_000L, true), tuple(900_000L, 1_000_000L, true));
        JsonNode open = trace.only("user_annotation", "left open");
        assertThat(Written.end(open)).isEqualTo(1_000_000);
        assertThat(open.at("/args/finished").booleanValue()).isFalse();
        assertThat(trace.counter("out_of_range")).isOne();
        assertThat(trace.counter("clipped")).isEqualTo(2);
    }

    @Test
    void oddRecordsAreCountedAndTheFirstTenEarlyStartsLogged() {
        Written trace = rig.capture(() -> {
            device.record(DeviceRecords::invalidLink);
            device.record(DeviceRecords::unknownRecord);
            device.record(DeviceRecords::unknownRecord);
            for (String call : List.of(
                    "cudaGetDevice",
                    "hipSetDevice",
                    "cudaGetLastError",
                    "cudaEventCreateWithFlags",
                    "cuEventDestroy_v2")) {
                device.record(into -> into.launch(Category.CUDA_RUNTIME, call, 1, 99, us(1), us(2)));
            }
            for (long i = 1; i <= 12; i++) {
                device.launch(i, 10 * i + 5);
                device.kernel("early", 1, i, 10 * i, 10 * i + 9);
            }
        });
        assertThat(Stream.of(
                                "invalid_correlation_kind",
                                "unknown_record_kind",
                                "filtered_calls",
                                "work_before_launch",
                                "stopped_early")
                        .map(trace::counter))
                .containsExactly(1L, 2L, 5L, 12L, 0L);
        assertThat(trace.of("kernel")).hasSize(12);
        assertThat(trace.root().at("/log/WARNING")).hasSize(10);
    }

    @Test
    void overlappingWorkOfOneStreamGetsASecondLane() {
        Written trace = rig.capture(() -> {
            device.kernel("a", 1, 1, 10, 30);
            device.kernel("b", 1, 2, 20, 40);
        });
        assertThat(trace.of("kernel")).extracting(trace::laneName).containsExactly("stream 1", "stream 1 (2)");
    }

    @Test
    void eachSwitchSynchronisesAndFlushesAndKeepsEarlierRecords() {
        try (DirectCapture capture = rig.started()) {
            device.kernel("on", 1, 1, 1, 2);
            device.calls.clear();
            capture.traceDevices(false);
            capture.traceDevices(false);
            device.kernel("off", 1, 2, 3, 4);
            profiler.operation("host").close();
            capture.traceDevices(true);
            assertThat(device.calls)
                    .containsExactly("synchronize", "disable", "flush", "synchronize", "flush", "enable");
            device.kernel("on again", 1, 3, 5, 6);
            rig.at(10);
            Written trace = Written.of(capture);
            assertThat(trace.names("kernel")).containsExactly("on", "on again");
            assertThat(trace.names("cpu_op")).containsExactly("host");
        }
    }

    @Test
    void theTracersOwnTimeIsAveragedAndDrawn() {
        device.onCall = () -> rig.elapsedNanos += device.calls.getLast().equals("flush")
                ? 700
                : device.calls.getLast().equals("enable") ? 100 : 300;
        Written trace = rig.capture(() -> device.record(into -> into.overhead("buffer request", us(5), us(6))));
        assertThat(trace.counter("mean_flush_ns")).isEqualTo(700);
        assertThat(trace.counter("mean_enable_and_disable_ns")).isEqualTo(200);
        assertThat(trace.only("overhead", "buffer request").get("pid").intValue())
                .isEqualTo(-1);
    }

    @Test
    void aCaptureOfTheHostAloneLeavesDevicesAlone() {
        Written trace = rig.capture(() -> profiler.operation("op").close(), "ACTIVITY_TYPES=cpu_op");
        assertThat(device.calls).isEmpty();
        assertThat(trace.counter("mean_flush_ns")).isZero();
        assertThat(trace.root().get("log")).isEmpty();
        assertThat(trace.names("cpu_op")).containsExactly("op");
    }

    @Test
    void anEmptyTraceOrAnEmptyDeviceSideWarns() {
        assertThat(rig.capture(() -> {}).root().at("/log/WARNING/0").asString()).contains("trace is empty");
        assertThat(rig.capture(() -> profiler.instant("i"))
                        .root()
                        .at("/log/WARNING/0")
                        .asString())
                .contains("no work of any device");
    }

    @Test
    void aFailingDeviceCostsOnlyWarnings() {
        Written trace = rig.capture(() -> {
            device.onCall = () -> {
                throw new IllegalStateException("driver lost");
            };
            profiler.operation("op").close();
        });
        assertThat(trace.names("cpu_op")).containsExactly("op");
        assertThat(trace.root().at("/log/WARNING").toString()).contains("driver lost");
    }

    @Test
    void aChildFollowsTheCaptureAndAddsToIt() {
        List<String> seen = new ArrayList<>();
        var _ = profiler.register((ChildProfiler) _ -> Optional.empty());
        var _ = profiler.register((ChildProfiler) capture -> {
            seen.add(capture.request().duration() + " " + capture.request().categories());
            return Optional.of(new ChildProfiler.Participation() {
                private long last;

                @Override
                public void start() {
                    seen.add("start");
                }

                @Override
                public void stop() {
                    seen.add("stop");
                }

                @Override
                public void pushId(Device.IdKind kind, long id) {
                    seen.add("push " + kind);
                    last = id;
                }

                @Override
                public void popId(Device.IdKind kind) {
                    seen.add("pop " + kind);
                }

                @Override
                public void process(ChildProfiler.Contribution trace) {
                    assertThat(trace.operationName(123_456_789)).isEmpty();
                    trace.add(
                            Category.ACTIVITY,
                            "Disk",
                            "for " + trace.operationName(last).orElseThrow(),
                            trace.startNanos() + 1000,
                            trace.endNanos(),
                            Map.of());
                    trace.addDevice(Map.of("id", 5, "name", "A disk"));
                }
            });
        });
        Written trace = rig.capture(
                () -> {
                    try (Span _ = profiler.annotation("label")) {
                        profiler.operation("read").close();
                    }
                },
                "ACTIVITY_TYPES=activity",
                "ACTIVITIES_DURATION_SECS=3");
        assertThat(seen)
                .containsExactly(
                        "PT3S [ACTIVITY]",
                        "start",
                        "push ANNOTATION",
                        "push OPERATION",
                        "pop OPERATION",
                        "pop ANNOTATION",
                        "stop");
        JsonNode added = trace.only("activity", "for read");
        assertThat(List.of(Written.start(added), Written.end(added))).containsExactly(1000L, 1_000_000L);
        assertThat(trace.laneName(added)).isEqualTo("Disk");
        assertThat(trace.root().at("/deviceProperties/0/name").asString()).isEqualTo("A disk");
    }

    private static long id(JsonNode event) {
        return event.get("args").required("External id").longValue();
    }
}
