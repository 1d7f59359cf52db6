package dev.lungo.engine.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lungo.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
    void eventsArriveIfTheRecorderStartsAmidSteps(@TempDir Path folder) throws Exception {
        for (int delayMillis = 0; delayMillis < 100; delayMillis++) {
            String file = folder.resolve(delayMillis + ".jfr").toString();
            assertThat(ChildJvm.run(List.of(), FirstRecording.class, file, String.valueOf(delayMillis % 50)))
                    .isEqualToIgnoringNewLines("[dev.lungo.Request, dev.lungo.Step]");
        }
    }

    static final class FirstRecording {
        private FirstRecording() {}

        public static void main(String[] arguments) throws Exception {
            CompletableFuture<Void> racer = CompletableFuture.runAsync(() -> {
                while (!FlightRecorder.isInitialized()) {
                    LockSupport.parkNanos(100_000);
                }
                LockSupport.parkNanos(Long.parseLong(arguments[1]) * 1_000_000);
                emit();
            });
            try (Recording recording = new Recording()) {
                recording.start();
                racer.join();
                emit();
                recording.dump(Path.of(arguments[0]));
            }
            System.out.println(RecordingFile.readAllEvents(Path.of(arguments[0])).stream()
                    .map(event -> event.getEventType().getName())
                    .filter(name -> name.startsWith("dev.lungo."))
                    .distinct()
                    .sorted()
                    .toList());
        }

        private static void emit() {
            FlightEvents.endStep(FlightEvents.beginStep(), 1, 1, 1);
            FlightEvents.endRequest(FlightEvents.beginRequest(), 1, 1, 1, "finished");
        }
    }
}
