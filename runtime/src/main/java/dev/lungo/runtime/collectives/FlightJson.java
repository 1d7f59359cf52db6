package dev.lungo.runtime.collectives;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.files.FileFaults;
import dev.lungo.runtime.files.WholeFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** A flight recorder's dump. */
final class FlightJson {
    private static final JsonFactory JSON = new JsonFactory();
    private static final List<String> LATEST = List.of("last_enqueued", "last_started", "last_completed");
    private static final List<String> TIMES = List.of("scheduled_us", "started_us", "completed_us");

    private FlightJson() {}

    static void write(Flight flight, boolean unfinishedOnly, Path file) {
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            WholeFile.replace(file, out -> write(flight, unfinishedOnly, out));
        } catch (IOException | JacksonException e) {
            throw new UncheckedIOException(
                    "The flight recorder cannot be written to " + file + ": " + FileFaults.reason(e),
                    new IOException(e));
        }
    }

    private static void write(Flight flight, boolean unfinishedOnly, OutputStream out) {
        try (JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), out)) {
            json.writeStartObject().writeNumberProperty("lungo_flight", Flight.VERSION);
            json.writeNumberProperty("rank", flight.rank()).writeNumberProperty("size", flight.size());
            json.writeStringProperty("host", flight.host()).writeNumberProperty("pid", flight.pid());
            json.writeArrayPropertyStart("groups");
            flight.groups().forEach(group -> write(group, json));
            json.writeEndArray().writeArrayPropertyStart("entries");
            flight.calls().stream()
                    .filter(call -> !unfinishedOnly || call.state() != RecordedCall.State.COMPLETED)
                    .forEach(call -> write(call, json));
            json.writeEndArray().writeEndObject();
        }
    }

    private static void write(Flight.Group group, JsonGenerator json) {
        json.writeStartObject().writeStringProperty("id", Long.toHexString(group.id()));
        json.writeStringProperty("name", group.name()).writeStringProperty("description", group.description());
        write("ranks", group.ranks().stream().mapToLong(rank -> rank).toArray(), json);
        for (int state = 0; state < LATEST.size(); state++) {
            json.writeNumberProperty(LATEST.get(state), group.latest()[state]);
        }
        json.writeEndObject();
    }

    private static void write(RecordedCall call, JsonGenerator json) {
        Signature signature = call.signature();
        json.writeStartObject()
                .writeNumberProperty("id", call.id())
                .writeStringProperty("group", Long.toHexString(call.group()));
        json.writeNumberProperty("collective_sequence", call.collectiveSequence());
        json.writeNumberProperty("point_to_point_sequence", call.pointToPointSequence());
        json.writeStringProperty("operation", Texts.lower(signature.operation()))
                .writeNumberProperty("tag", signature.tag());
        if (signature.peer() != Signature.NONE) {
            json.writeNumberProperty("peer", signature.peer());
        }
        if (signature.reduceOp() != null) {
            json.writeStringProperty("reduce_op", Texts.lower(signature.reduceOp()));
        }
        write("inputs", signature.inputs(), json);
        write("outputs", signature.outputs(), json);
        write("input_splits", signature.inputSplits(), json);
        write("output_splits", signature.outputSplits(), json);
        json.writeBooleanProperty("whole", call.whole()).writeStringProperty("state", Texts.lower(call.state()));
        for (int state = 0; state < TIMES.size(); state++) {
            json.writeNumberProperty(TIMES.get(state), call.epochMicros()[state]);
        }
        json.writeNumberProperty("timeout_ms", call.timeoutMillis()).writeStringProperty("label", call.label());
        json.writeArrayPropertyStart("stack");
        call.stack().forEach(json::writeString);
        json.writeEndArray().writeEndObject();
    }

    private static void write(String name, List<Spec> specs, JsonGenerator json) {
        json.writeArrayPropertyStart(name);
        for (Spec spec : specs) {
            json.writeStartObject()
                    .writeStringProperty("type", Texts.lower(spec.type()))
                    .writeStringProperty("device", Texts.lower(spec.device()));
            write("shape", requireNonNull(spec.shape()), json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void write(String name, long[] numbers, JsonGenerator json) {
        json.writeName(name).writeArray(numbers, 0, numbers.length);
    }

    /** @throws IllegalArgumentException if it is no dump, or a damaged one */
    static Flight read(InputStream in) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), in)) {
            Fields root = Fields.of(value(parser, parser.nextToken()));
            if (root.number("lungo_flight") != Flight.VERSION) {
                throw new IllegalArgumentException("It has format %d, and this version reads %d."
                        .formatted(root.number("lungo_flight"), Flight.VERSION));
            }
            return new Flight(
                    (int) root.number("rank"),
                    Math.clamp(root.number("size"), 1, Ranks.MAX_RANKS),
                    root.text("host"),
                    root.number("pid"),
                    root.objects("groups").map(FlightJson::group).toList(),
                    root.objects("entries").map(FlightJson::call).toList());
        } catch (JacksonException e) {
            throw new IllegalArgumentException("It is cut short, or is not JSON: " + e.getOriginalMessage(), e);
        }
    }

    private static Flight.Group group(Fields group) {
        return new Flight.Group(
                group.hexadecimal("id"),
                group.text("name"),
                group.text("description"),
                Arrays.stream(group.numbers("ranks"))
                        .mapToObj(rank -> (int) rank)
                        .toList(),
                LATEST.stream().mapToLong(group::number).toArray());
    }

    private static RecordedCall call(Fields call) {
        Signature signature = new Signature(
                call.constant("operation", Operation.class),
                call.members.containsKey("peer") ? (int) call.number("peer") : Signature.NONE,
                (int) call.number("tag"),
                call.members.containsKey("reduce_op") ? call.constant("reduce_op", ReduceOp.class) : null,
                call.objects("inputs").map(FlightJson::spec).toList(),
                call.objects("outputs").map(FlightJson::spec).toList(),
                call.numbers("input_splits"),
                call.numbers("output_splits"));
        return new RecordedCall(
                call.number("id"),
                call.hexadecimal("group"),
                call.number("collective_sequence"),
                call.number("point_to_point_sequence"),
                signature,
                call.get("whole", Boolean.class),
                call.constant("state", RecordedCall.State.class),
                TIMES.stream().mapToLong(call::number).toArray(),
                call.number("timeout_ms"),
                call.text("label"),
                call.items("stack", String.class).toList());
    }

    private static Spec spec(Fields spec) {
        return new Spec(
                spec.constant("type", DataType.class),
                spec.constant("device", Buffer.Device.class),
                spec.numbers("shape"));
    }

    private static Object value(JsonParser parser, @Nullable JsonToken token) {
        if (token == JsonToken.START_OBJECT) {
            Map<String, Object> members = new HashMap<>();
            for (String name; (name = parser.nextName()) != null; ) {
                members.put(name, value(parser, parser.nextToken()));
            }
            return new Fields(members);
        } else if (token == JsonToken.START_ARRAY) {
            List<Object> items = new ArrayList<>();
            for (JsonToken next; (next = parser.nextToken()) != JsonToken.END_ARRAY; ) {
                items.add(value(parser, next));
            }
            return items;
        } else if (token == JsonToken.VALUE_NUMBER_INT) {
            return parser.getLongValue();
        }
        return token == null ? "" : token.isBoolean() ? parser.getBooleanValue() : parser.getString();
    }

    private record Fields(Map<String, Object> members) {
        static Fields of(Object value) {
            return as(value, Fields.class, "its top");
        }

        <T> T get(String name, Class<T> type) {
            return as(members.get(name), type, name);
        }

        long number(String name) {
            return get(name, Long.class);
        }

        String text(String name) {
            return get(name, String.class);
        }

        <T extends Enum<T>> T constant(String name, Class<T> type) {
            String text = text(name);
            return Stream.of(type.getEnumConstants())
                    .filter(constant -> constant.name().equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("It has an unknown " + name + "."));
        }

        long hexadecimal(String name) {
            if (!text(name).matches("\\p{XDigit}{1,16}")) {
                throw new IllegalArgumentException("It has a group id that is not 1 to 16 hexadecimal digits.");
            }
            return Long.parseUnsignedLong(text(name), 16);
        }

        <T> Stream<T> items(String name, Class<T> type) {
            List<?> items = get(name, List.class);
            return items.stream().map(item -> as(item, type, name));
        }

        Stream<Fields> objects(String name) {
            return items(name, Fields.class);
        }

        long[] numbers(String name) {
            return items(name, Long.class).mapToLong(number -> number).toArray();
        }

        private static <T> T as(@Nullable Object value, Class<T> type, String where) {
            if (!type.isInstance(value)) {
                throw new IllegalArgumentException(
                        "It is not a flight recorder's dump: " + where + " is missing or of another type.");
            }
            return type.cast(requireNonNull(value));
        }
    }
}
