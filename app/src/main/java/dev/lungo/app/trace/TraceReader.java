package dev.lungo.app.trace;

import static java.util.Objects.requireNonNull;

import dev.lungo.LungoException;
import dev.lungo.runtime.files.FileFaults;
import java.io.BufferedInputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Streams a trace's events, one in memory at a time, and gives what the file says about itself. */
final class TraceReader {
    static final int NEWEST_FORMAT = 1;

    private static final Set<String> HEAD_KEYS = Set.of(
            "lungoFormat",
            "distributedInfo",
            "deviceProperties",
            "baseTimeNanoseconds",
            "versions",
            "metadata",
            "counters",
            "log",
            "ranks");
    private static final int MAX_NESTING = 64;
    /** Of one event, or of the head, counting each value as a few characters more than it has. */
    private static final int MAX_CHARACTERS = 8 << 20;

    private static final int VALUE_CHARACTERS = 16;
    /** The year 2096, counted from the epoch, so that a start and a duration add up within a long of nanoseconds. */
    static final double MAX_MICROSECONDS = 4e15;
    /** Below this a double holds every nanosecond. */
    private static final double EXACT_MICROSECONDS = 1e12;

    private static final int BUFFER_BYTES = 1 << 16;
    // PyTorch escapes neither infinities nor what users put into names.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                    JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS,
                    JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .maxStringLength(MAX_CHARACTERS)
                    .build())
            .build();

    private final Path file;
    private final Consumer<Event> sink;
    private final Map<String, Object> head = new LinkedHashMap<>();
    private long events;
    private long room;
    private boolean hasEvents;
    private boolean hasKnownEvent;

    private TraceReader(Path file, Consumer<Event> sink) {
        this.file = file;
        this.sink = sink;
    }

    /** @throws LungoException if the file is cut off, damaged or no trace */
    static Map<String, Object> read(Path file, Consumer<Event> sink) {
        TraceReader reader = new TraceReader(file, sink);
        try (InputStream in = open(file);
                JsonParser json = FACTORY.createParser(ObjectReadContext.empty(), in)) {
            reader.readAll(json);
            return reader.head;
        } catch (IOException e) {
            throw reader.unreadable(e);
        } catch (JacksonIOException e) {
            throw reader.unreadable(requireNonNull(e.getCause()));
        } catch (StreamConstraintsException e) {
            throw reader.tooLarge();
        } catch (JacksonException e) {
            throw reader.malformed(e);
        }
    }

    private static InputStream open(Path file) throws IOException {
        InputStream in = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
        try {
            in.mark(2);
            boolean gzipped = in.read() == 0x1f && in.read() == 0x8b;
            in.reset();
            return gzipped ? new GZIPInputStream(in, BUFFER_BYTES) : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    private void readAll(JsonParser json) {
        JsonToken first = json.nextToken();
        if (first == JsonToken.START_ARRAY) {
            readEvents(json);
        } else if (first == JsonToken.START_OBJECT) {
            readObject(json);
        } else {
            throw foreign(first == null ? "it is empty" : "it holds no JSON object");
        }
        if (!hasEvents) {
            throw foreign("it has no list called traceEvents");
        }
        // Reading to the end also checks a gzipped file's checksum.
        if (json.nextToken() != null) {
            throw foreign("more follows its JSON object");
        }
        if (!hasKnownEvent && !head.containsKey("lungoFormat")) {
            throw foreign("none of its events is an operation, an annotation or a kernel");
        }
    }

    private void readObject(JsonParser json) {
        while (json.nextToken() == JsonToken.PROPERTY_NAME) {
            String key = json.currentName();
            if (json.nextToken() == JsonToken.START_ARRAY && key.equals("traceEvents")) {
                readEvents(json);
            } else if (HEAD_KEYS.contains(key)) {
                room = MAX_CHARACTERS;
                put(head, key, value(json));
                if (head.get("lungoFormat") instanceof Number format && format.doubleValue() > NEWEST_FORMAT) {
                    throw new LungoException(
                            "%s has trace format %s, but this version of Lungo reads up to %d. Upgrade it."
                                    .formatted(file, format, NEWEST_FORMAT));
                }
            } else {
                json.skipChildren();
            }
        }
    }

    private void readEvents(JsonParser json) {
        hasEvents = true;
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (json.currentToken() != JsonToken.START_OBJECT) {
                throw foreign("event " + (events + 1) + " is not an object");
            }
            Event event = event(json);
            hasKnownEvent = hasKnownEvent || (event.isSlice() && event.kind() != Event.Kind.OTHER);
            sink.accept(event);
            events++;
        }
    }

    private Event event(JsonParser json) {
        room = MAX_CHARACTERS;
        Map<String, Object> members = new LinkedHashMap<>();
        long start = 0;
        long duration = -1;
        while (json.nextToken() == JsonToken.PROPERTY_NAME) {
            String key = spend(json.currentName());
            json.nextToken();
            switch (key) {
                case "ts" -> start = nanos(json, key);
                case "dur" -> duration = Math.max(0, nanos(json, key));
                default -> put(members, key, value(json));
            }
        }
        return new Event(members, start, duration);
    }

    private long nanos(JsonParser json, String key) {
        double micros = json.currentToken().isNumeric() ? json.getDoubleValue() : Double.NaN;
        if (Math.abs(micros) < EXACT_MICROSECONDS) {
            return Math.round(micros * 1000);
        }
        if (Math.abs(micros) < MAX_MICROSECONDS) {
            return new BigDecimal(json.getString()).movePointRight(3).longValue();
        }
        throw new LungoException(
                "%s is damaged: the %s of event %d is not a time in microseconds.".formatted(file, key, events + 1));
    }

    private @Nullable Object value(JsonParser json) {
        spend("");
        return switch (json.currentToken()) {
            case START_OBJECT -> {
                Map<String, Object> members = new LinkedHashMap<>();
                while (json.nextToken() == JsonToken.PROPERTY_NAME) {
                    String key = spend(json.currentName());
                    json.nextToken();
                    put(members, key, value(json));
                }
                yield members;
            }
            case START_ARRAY -> {
                List<@Nullable Object> elements = new ArrayList<>();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(value(json));
                }
                yield elements;
            }
            case VALUE_STRING -> spend(json.getString());
            case VALUE_NUMBER_INT -> {
                spend(json.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? json.getString() : "");
                yield json.getNumberValue();
            }
            case VALUE_NUMBER_FLOAT -> json.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            default -> null;
        };
    }

    private static void put(Map<String, Object> members, String key, @Nullable Object value) {
        if (value != null) {
            members.put(key, value);
        }
    }

    private String spend(String text) {
        room -= VALUE_CHARACTERS + text.length();
        if (room < 0) {
            throw tooLarge();
        }
        return text;
    }

    private LungoException malformed(JacksonException failure) {
        String problem = String.valueOf(failure.getOriginalMessage());
        if (failure instanceof UnexpectedEndOfInputException || problem.contains("end-of-input") || endsAt(failure)) {
            return cutOff(failure);
        }
        if (!hasEvents && head.isEmpty()) {
            return foreign("it is not JSON");
        }
        return new LungoException(
                "%s is damaged after %d events, in line %d: %s."
                        .formatted(
                                file,
                                events,
                                failure.getLocation() == null
                                        ? 0
                                        : failure.getLocation().getLineNr(),
                                problem),
                failure);
    }

    /** The parser takes half a word or number at the end for a wrong one. */
    private boolean endsAt(JacksonException failure) {
        long longestWord = "-Infinity".length();
        return (hasEvents || !head.isEmpty())
                && failure.getLocation() != null
                && Math.abs(file.toFile().length() - failure.getLocation().getByteOffset()) <= longestWord
                && !String.valueOf(failure.getOriginalMessage()).contains("close marker");
    }

    private LungoException unreadable(IOException failure) {
        return switch (failure) {
            case EOFException _ -> cutOff(failure);
            case ZipException _ ->
                new LungoException(
                        "%s is damaged: its compressed data is invalid (%s).".formatted(file, failure.getMessage()),
                        failure);
            case CharConversionException _ -> foreign("it is not JSON");
            default -> new LungoException("Cannot read %s: %s.".formatted(file, FileFaults.reason(failure)), failure);
        };
    }

    private LungoException cutOff(Exception cause) {
        return new LungoException(
                "%s is cut off after %d events. Copy it again, or record another.".formatted(file, events), cause);
    }

    private LungoException tooLarge() {
        return new LungoException(
                "%s has an entry of over %d MB, or one nested over %d deep, after %d events. No profiler writes such."
                        .formatted(file, MAX_CHARACTERS >> 20, MAX_NESTING, events));
    }

    private LungoException foreign(String reason) {
        return new LungoException("%s is not a trace of Lungo's or PyTorch's profiler: %s.".formatted(file, reason));
    }
}
