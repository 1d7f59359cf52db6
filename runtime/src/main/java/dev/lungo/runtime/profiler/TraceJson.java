package dev.lungo.runtime.profiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.util.MinimalPrettyPrinter;

/** The trace's syntax. It streams, clips slices to the window, and gives each event a line. */
final class TraceJson implements AutoCloseable {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    /** Holistic Trace Analysis finds the rank only if a space follows the colon. */
    private static final class Spacing extends MinimalPrettyPrinter {
        boolean inEvents;

        @Override
        public void writeObjectNameValueSeparator(JsonGenerator json) {
            json.writeRaw(inEvents ? ":" : ": ");
        }

        @Override
        public void writeArrayValueSeparator(JsonGenerator json) {
            json.writeRaw(inEvents && json.streamWriteContext().getNestingDepth() == 2 ? ",\n" : ",");
        }
    }

    private final Spacing spacing = new Spacing();
    private final JsonGenerator json;
    private final Window window;
    private final long offsetNanos;

    /** @param offsetNanos takes a time from the capture's clock to the trace's */
    TraceJson(OutputStream out, Map<String, Object> head, Window window, long offsetNanos) {
        this.window = window;
        this.offsetNanos = offsetNanos;
        json = FACTORY.createGenerator(
                new ObjectWriteContext.Base() {
                    @Override
                    public PrettyPrinter getPrettyPrinter() {
                        return spacing;
                    }
                },
                out);
        json.writeStartObject();
        head.forEach(this::argument);
        json.writeArrayPropertyStart("traceEvents");
        json.writeRaw('\n');
        spacing.inEvents = true;
    }

    /** Arguments may follow, and then {@link #endEvent}. */
    void beginSlice(Category category, String name, Object pid, Object tid, long start, long end) {
        begin("X", category, name, pid, tid, start);
        writeMicroseconds("dur", window.clip(end) - window.clip(start));
        json.writeObjectPropertyStart("args");
        if (window.clips(start, end)) {
            json.writeBooleanProperty("clipped", true);
        }
        if (end > window.endNanos()) {
            json.writeBooleanProperty("finished", false);
        }
    }

    void beginInstant(String name, Object pid, Object tid, long nanos) {
        begin("i", Category.CPU_INSTANT_EVENT, name, pid, tid, nanos);
        json.writeStringProperty("s", "t");
        json.writeObjectPropertyStart("args");
    }

    void argument(String key, @Nullable Object value) {
        json.writeName(wellFormed(key));
        write(value);
    }

    /** Those of a caller, which cannot replace the profiler's own, nor make a host's event count as a device's. */
    void foreignArguments(Map<String, ?> arguments, Set<String> reserved) {
        arguments.forEach((key, value) -> {
            boolean taken =
                    reserved.contains(key) || key.equals("stream") || key.equals("clipped") || key.equals("finished");
            argument(taken ? "user " + key : key, Arguments.copy(value));
        });
    }

    void endEvent() {
        json.writeEndObject();
        json.writeEndObject();
    }

    void flow(boolean atLaunch, long correlation, Object pid, Object tid, long nanos) {
        begin(atLaunch ? "s" : "f", Category.AC2G, "ac2g", pid, tid, nanos);
        json.writeNumberProperty("id", correlation);
        if (!atLaunch) {
            json.writeStringProperty("bp", "e");
        }
        json.writeEndObject();
    }

    void nameProcess(Object pid, String name, String label, long sortIndex) {
        metadata("process_name", pid, 0, "name", name);
        metadata("process_labels", pid, 0, "labels", label);
        metadata("process_sort_index", pid, 0, "sort_index", sortIndex);
    }

    void nameLane(Object pid, long tid, String name) {
        metadata("thread_name", pid, tid, "name", name);
        metadata("thread_sort_index", pid, tid, "sort_index", tid);
    }

    /** Whether no whole microsecond's edge falls within it, so that rounding inwards would give it a negative length. */
    boolean roundsAway(long start, long end) {
        return Math.ceilDiv(window.clip(start) + offsetNanos, 1000) > (window.clip(end) + offsetNanos) / 1000;
    }

    void finish() {
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
    }

    @Override
    public void close() {
        json.close();
    }

    private void metadata(String name, Object pid, long tid, String key, Object value) {
        begin("M", null, name, pid, tid, window.startNanos());
        json.writeObjectPropertyStart("args");
        argument(key, value);
        endEvent();
    }

    private void begin(String phase, @Nullable Category category, String name, Object pid, Object tid, long nanos) {
        json.writeStartObject();
        json.writeStringProperty("ph", phase);
        if (category != null) {
            json.writeStringProperty("cat", category.label());
        }
        argument("name", name);
        argument("pid", pid);
        argument("tid", tid);
        writeMicroseconds("ts", window.clip(nanos) + offsetNanos);
    }

    /** Some parsers refuse half a surrogate pair, even when it is escaped. */
    private static String wellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return new String(text.getBytes(UTF_8), UTF_8);
            }
        }
        return text;
    }

    private void writeMicroseconds(String key, long nanos) {
        json.writeNumberProperty(key, BigDecimal.valueOf(nanos, 3));
    }

    private void write(@Nullable Object value) {
        switch (value) {
            case null -> json.writeNull();
            case String text -> json.writeString(wellFormed(text));
            case Integer number -> json.writeNumber(number);
            case Long number -> json.writeNumber(number);
            case Double number -> json.writeNumber(number);
            case Boolean truth -> json.writeBoolean(truth);
            case Map<?, ?> members -> {
                json.writeStartObject();
                members.forEach((key, member) -> argument(String.valueOf(key), member));
                json.writeEndObject();
            }
            case Collection<?> elements -> {
                json.writeStartArray();
                elements.forEach(this::write);
                json.writeEndArray();
            }
            default -> write(Arguments.copy(value));
        }
    }
}
