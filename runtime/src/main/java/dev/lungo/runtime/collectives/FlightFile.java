package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A flight recorder's memory, as little-endian words: a header, a table of groups and a ring of entries. Writing
 * allocates nothing. An entry's id is written last, so a process that is killed leaves no half entry.
 */
final class FlightFile {
    static final int MAX_GROUPS = 256;

    private static final List<Operation> OPERATIONS = List.of(Operation.values());

    /** "LUNGOFLT". */
    private static final long MAGIC = 0x544c464f474e554cL;

    private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfChar CHAR = ValueLayout.JAVA_CHAR_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final int TEXT_CHARS = 64;
    private static final int TEXT_WORDS = TEXT_CHARS / 4;
    private static final int STATES = 3;

    // Offsets in words: of the header, within a group, and within an entry.
    private static final int VERSION = 1,
            RANK = 2,
            SIZE = 3,
            ENTRIES = 4,
            PID = 5,
            HOST = 6,
            GROUPS = HOST + TEXT_WORDS;
    private static final int MEMBERS = 0,
            GROUP_ID = 1,
            LATEST = 2,
            NAME = LATEST + STATES,
            DESCRIPTION = NAME + TEXT_WORDS,
            RANKS = DESCRIPTION + TEXT_WORDS;
    private static final int ID = 0,
            SLOT = 1,
            ENTRY_GROUP = 2,
            SEQUENCE = 3,
            POINT_TO_POINT = 4,
            TIMEOUT = 5,
            TIMES = 6,
            LABEL = TIMES + STATES,
            OPERATION = LABEL + TEXT_WORDS,
            SIGNATURE_WORDS = OPERATION + 1,
            SIGNATURE = SIGNATURE_WORDS + 1;

    private final MemorySegment memory;
    private final int size;
    private final int entries;
    private final LongConsumer append = this::append;
    private long cursor;
    private long cursorEnd;

    FlightFile(MemorySegment zeroed, int rank, int size, int entries) {
        this(zeroed, size, entries);
        set(0, MAGIC);
        set(VERSION, Flight.VERSION);
        set(RANK, rank);
        set(SIZE, size);
        set(ENTRIES, entries);
        set(PID, Host.PID);
        setText(HOST, Host.NAME);
    }

    private FlightFile(MemorySegment memory, int size, int entries) {
        this.memory = memory;
        this.size = size;
        this.entries = entries;
    }

    static long bytes(int size, int entries) {
        return Long.BYTES * (groupAt(MAX_GROUPS, size) + (long) entries * entryWords(size));
    }

    /** @throws IllegalArgumentException if it is no recorder, or a damaged one */
    static Flight read(MemorySegment memory) {
        FlightFile header = new FlightFile(memory, 0, 0);
        if (memory.byteSize() < (long) Long.BYTES * GROUPS || header.get(0) != MAGIC) {
            throw new IllegalArgumentException("It is not a flight recorder.");
        } else if (header.get(VERSION) != Flight.VERSION) {
            throw new IllegalArgumentException(
                    "It has format %d, and this version reads %d.".formatted(header.get(VERSION), Flight.VERSION));
        }
        int size = Math.clamp(header.get(SIZE), 1, Ranks.MAX_RANKS);
        int entries = Math.clamp(header.get(ENTRIES), 1, Integer.MAX_VALUE);
        if (memory.byteSize() != bytes(size, entries)) {
            throw new IllegalArgumentException("It is cut short or damaged.");
        }
        return new FlightFile(memory, size, entries).read(_ -> List.of());
    }

    void setGroup(int slot, long id, String name, String description, List<Integer> ranks) {
        long at = groupAt(slot, size);
        set(at + GROUP_ID, id);
        for (int state = 0; state < STATES; state++) {
            set(at + LATEST + state, -1);
        }
        setText(at + NAME, name);
        setText(at + DESCRIPTION, description);
        for (int i = 0; i < ranks.size(); i++) {
            set(at + RANKS + i, ranks.get(i));
        }
        set(at + MEMBERS, ranks.size());
    }

    void setEntry(long id, int slot, Call call, long sequence, long pointToPoint, long timeoutMillis) {
        long at = entryAt(id);
        set(at + ID, 0);
        set(at + SLOT, slot);
        set(at + ENTRY_GROUP, get(groupAt(slot, size) + GROUP_ID));
        set(at + SEQUENCE, sequence);
        set(at + POINT_TO_POINT, pointToPoint);
        set(at + TIMEOUT, timeoutMillis);
        for (int state = 0; state < STATES; state++) {
            set(at + TIMES + state, 0);
        }
        setText(at + LABEL, call.label);
        set(at + OPERATION, call.operation().ordinal());
        cursor = at + SIGNATURE;
        cursorEnd = at + entryWords(size);
        appendSignature(call.signature);
        set(at + SIGNATURE_WORDS, cursor - at - SIGNATURE);
        set(at + ID, id + 1);
    }

    /** Does nothing if the entry had that state already, or has been overwritten. */
    void reach(long id, RecordedCall.State state, long epochMicros) {
        long at = entryAt(id);
        if (get(at + ID) == id + 1 && get(at + TIMES + state.ordinal()) == 0) {
            set(at + TIMES + state.ordinal(), epochMicros);
            long latest = groupAt((int) get(at + SLOT), size) + LATEST + state.ordinal();
            if (OPERATIONS.get((int) get(at + OPERATION)).isCollective()) {
                set(latest, Math.max(get(latest), get(at + SEQUENCE)));
            }
        }
    }

    Flight read(LongFunction<List<String>> stacks) {
        List<Flight.Group> groups = new ArrayList<>();
        for (int slot = 0; slot < MAX_GROUPS; slot++) {
            long at = groupAt(slot, size);
            int members = Math.clamp(get(at + MEMBERS), 0, size);
            if (members > 0) {
                List<Integer> ranks = Arrays.stream(words(at + RANKS, members))
                        .mapToObj(rank -> (int) rank)
                        .toList();
                groups.add(new Flight.Group(
                        get(at + GROUP_ID),
                        text(at + NAME),
                        text(at + DESCRIPTION),
                        ranks,
                        words(at + LATEST, STATES)));
            }
        }
        List<RecordedCall> calls = IntStream.range(0, entries)
                .mapToObj(this::entryAt)
                .filter(at -> get(at + ID) > 0)
                .map(at -> entry(at, stacks))
                .sorted(Comparator.comparingLong(RecordedCall::id))
                .toList();
        return new Flight((int) get(RANK), size, text(HOST), get(PID), groups, calls);
    }

    private RecordedCall entry(long at, LongFunction<List<String>> stacks) {
        long room = entryWords(size) - SIGNATURE;
        boolean whole = get(at + SIGNATURE_WORDS) <= room;
        Words words = new Words(words(at + SIGNATURE, room));
        Signature signature = new Signature(
                new Words(words(at + OPERATION, 1)).constant(Operation.values()),
                (int) words.next(),
                (int) words.next(),
                words.skipsAbsent() ? null : words.constant(ReduceOp.values()),
                whole ? specs(words) : List.of(),
                whole ? specs(words) : List.of(),
                whole ? words.array() : new long[0],
                whole ? words.array() : new long[0]);
        long[] times = words(at + TIMES, STATES);
        RecordedCall.State state = RecordedCall.State.values()[times[2] != 0 ? 2 : times[1] != 0 ? 1 : 0];
        long id = get(at + ID) - 1;
        return new RecordedCall(
                id,
                get(at + ENTRY_GROUP),
                get(at + SEQUENCE),
                get(at + POINT_TO_POINT),
                signature,
                whole,
                state,
                times,
                get(at + TIMEOUT),
                text(at + LABEL),
                stacks.apply(id));
    }

    private void appendSignature(Signature signature) {
        ReduceOp op = signature.reduceOp();
        append(signature.peer());
        append(signature.tag());
        append(op == null ? -1 : op.ordinal());
        appendSpecs(signature.inputs());
        appendSpecs(signature.outputs());
        Words.write(signature.inputSplits(), append);
        Words.write(signature.outputSplits(), append);
    }

    private void appendSpecs(List<Spec> specs) {
        append(specs.size());
        for (int i = 0; i < specs.size(); i++) {
            append(specs.get(i).type().ordinal());
            append(specs.get(i).device().ordinal());
            Words.write(specs.get(i).shape(), append);
        }
    }

    private static List<Spec> specs(Words words) {
        return Stream.generate(() -> new Spec(
                        words.constant(DataType.values()), words.constant(Buffer.Device.values()), words.array()))
                .limit(words.count())
                .toList();
    }

    private void append(long word) {
        if (cursor < cursorEnd) {
            set(cursor, word);
        }
        cursor++;
    }

    private static long groupAt(int slot, int size) {
        return GROUPS + (long) slot * (RANKS + size);
    }

    /** Room for splits, and in a small job for a list of tensors for each rank. */
    private static long entryWords(int size) {
        return SIGNATURE + 96 + 2L * size;
    }

    private long entryAt(long id) {
        return groupAt(MAX_GROUPS, size) + id % entries * entryWords(size);
    }

    private long get(long word) {
        return memory.getAtIndex(WORD, word);
    }

    private void set(long word, long value) {
        memory.setAtIndex(WORD, word, value);
    }

    private long[] words(long first, long count) {
        return memory.asSlice(Long.BYTES * first, Long.BYTES * count).toArray(WORD);
    }

    private void setText(long word, String text) {
        for (int i = 0; i < Math.min(TEXT_CHARS, text.length() + 1); i++) {
            memory.setAtIndex(CHAR, 4 * word + i, i < text.length() ? text.charAt(i) : 0);
        }
    }

    private String text(long word) {
        String text = new String(
                memory.asSlice(Long.BYTES * word, Character.BYTES * TEXT_CHARS).toArray(CHAR));
        return text.indexOf(0) < 0 ? text : text.substring(0, text.indexOf(0));
    }
}
