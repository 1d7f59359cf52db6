package dev.lungo.runtime.collectives;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import java.io.ByteArrayOutputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectiveTracerTest {
    /** A record takes 512 bytes of the cap, so this has room for 2,048. */
    private static final CaptureRequest ONE_MEGABYTE =
            CaptureRequest.parse("ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB=1\nACTIVITY_TYPES=kernel");

    private List<ProcessGroup> ranks;

    @BeforeEach
    void startRanks(@TempDir Path folder) {
        ranks = Ranks.threads(2, GroupOptions.defaults().withRecorderFolder(folder));
    }

    @AfterEach
    void closeRanks() {
        ranks.forEach(ProcessGroup::close);
    }

    private void barrier() {
        ranks.stream().map(rank -> rank.issue(Call.barrier())).toList().forEach(Work::await);
    }

    private static String trace(DirectCapture capture) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        capture.write(out);
        return out.toString(UTF_8);
    }

    @Test
    void callsThatTheWarmUpThrowsAwayDoNotCountAgainstTheCap() {
        try (DirectCapture capture = Profiler.global().configure(ONE_MEGABYTE)) {
            for (int tick = 0; tick < 3; tick++) {
                for (int call = 0; call < 500; call++) {
                    barrier();
                }
                CollectiveTracer.GLOBAL.clear();
            }
            capture.start();
            barrier();
            assertThat(trace(capture)).contains("\"Seq\":1500");
            assertThat(capture.counters()).containsEntry("stopped_early", 0L);
        }
    }

    @Test
    void aTracedCallIsDescribedWithoutKeepingItsMemory() {
        try (DirectCapture capture = Profiler.global().configure(ONE_MEGABYTE)) {
            capture.start();
            WeakReference<float[]> received = sendToRankZero();
            barrier();
            for (int i = 0; i < 5 && !received.refersTo(null); i++) {
                System.gc();
            }
            assertThat(received.refersTo(null)).as("the buffer was collected").isTrue();
            assertThat(trace(capture))
                    .contains("\"Dst Rank\":0", "\"Src Rank\":1", "\"Out msg nelems\":3", "\"label\":\"layer 3\"");
        }
    }

    private WeakReference<float[]> sendToRankZero() {
        float[] received = new float[3];
        ranks.getLast().run(Call.send(Buffer.of(1f, 2f, 3f), 0, 7).labelled("layer 3"));
        ranks.getFirst().run(Call.receiveFromAny(Buffer.of(received), 7));
        return new WeakReference<>(received);
    }
}
