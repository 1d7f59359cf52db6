package dev.lungo.engine.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.runtime.profiler.CaptureRequest;
import dev.lungo.runtime.profiler.DirectCapture;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightEventsTest {
    /** The race can happen once in a JVM's life, and does in a few JVMs of a hundred. */
    @Test
    @Tag("long")
    void eventsArriveIfTheirClassesLoadAsTheFirstRecordingStarts(@TempDir Path folder) throws Exception {
        for (int i = 0; i < 100; i++) {
            assertThat(ChildJvm.run(
                            List.of(),
                            FirstEvents.class,
                            folder.resolve(i + ".jfr").toString()))
                    .isEqualToIgnoringNewLines("[dev.lungo.Request, dev.lungo.Step]");
        }
    }

    static final class FirstEvents {
        private FirstEvents() {}

        public static void main(String[] arguments) throws Exception {
            List<CompletableFuture<Void>> racers =
                    List.of(race(FirstEvents::step), race(FirstEvents::request), race(FirstEvents::request));
            try (DirectCapture _ = Profiler.global().configure(CaptureRequest.parse(""))) {
                racers.forEach(CompletableFuture::join);
            }
            try (Recording recording = new Recording()) {
                recording.start();
                step();
                request();
                recording.dump(Path.of(arguments[0]));
            }
            System.out.println(RecordingFile.readAllEvents(Path.of(arguments[0])).stream()
                    .map(event -> event.getEventType().getName())
                    .filter(name -> name.startsWith("dev.lungo."))
                    .sorted()
                    .toList());
        }

        private static CompletableFuture<Void> race(Runnable emit) {
            return CompletableFuture.runAsync(
                    () -> {
                        while (!FlightRecorder.isInitialized()) {
                            LockSupport.parkNanos(100_000);
                        }
                        LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(60_000_000));
                        emit.run();
                    },
                    Thread.ofPlatform()::start);
        }

        private static void step() {
            FlightEvents.endStep(FlightEvents.beginStep(), 1, 1, 1);
        }

        private static void request() {
            FlightEvents.endRequest(FlightEvents.beginRequest(), 1, 1, 1, "finished");
        }
    }
}
