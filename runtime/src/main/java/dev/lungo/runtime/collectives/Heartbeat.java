package dev.lungo.runtime.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * What a rank tells the others of itself, away from the data.
 *
 * @param activity its latest call, in words
 * @param groups by id: 1 if the group has failed or else 0, and then how often each operation was issued
 */
record Heartbeat(String host, long pid, String activity, Map<Long, long[]> groups) {
    static final Heartbeat UNHEARD = new Heartbeat("unknown", 0, "before its first heartbeat", Map.of());

    static Heartbeat of(String activity, Collection<DirectGroup> groups) {
        Map<Long, long[]> words = new HashMap<>();
        for (DirectGroup group : groups) {
            LongStream failed = LongStream.of(group.failure == null ? 0 : 1);
            words.put(
                    group.id,
                    LongStream.concat(failed, Arrays.stream(group.counts)).toArray());
        }
        return new Heartbeat(Host.NAME, Host.PID, activity, words);
    }

    boolean hasFailed(long group) {
        return word(group, 0) != 0;
    }

    /** How often the rank had issued an operation in a group. */
    long count(long group, Operation operation) {
        return word(group, 1 + operation.ordinal());
    }

    private long word(long group, int index) {
        long[] words = groups.get(group);
        return words != null && index < words.length ? words[index] : 0;
    }

    MemorySegment encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(host);
            out.writeLong(pid);
            out.writeUTF(activity);
            out.writeInt(groups.size());
            for (Map.Entry<Long, long[]> group : groups.entrySet()) {
                out.writeLong(group.getKey());
                out.writeInt(group.getValue().length);
                for (long word : group.getValue()) {
                    out.writeLong(word);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return MemorySegment.ofArray(bytes.toByteArray());
    }

    static Heartbeat decode(MemorySegment payload) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(payload.toArray(JAVA_BYTE)))) {
            Heartbeat beat = new Heartbeat(in.readUTF(), in.readLong(), in.readUTF(), new HashMap<>());
            for (int count = in.readInt(); count > 0; count--) {
                long id = in.readLong();
                long[] words = new long[in.readInt()];
                for (int i = 0; i < words.length; i++) {
                    words[i] = in.readLong();
                }
                beat.groups.put(id, words);
            }
            return beat;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
