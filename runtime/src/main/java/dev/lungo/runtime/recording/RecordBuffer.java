package dev.lungo.runtime.recording;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** 4 MiB of records. The low bits of an id find one. */
final class RecordBuffer {
    static final int SHIFT = 16;
    static final int RECORDS = 1 << SHIFT;

    private static final Kind[] KINDS = Kind.values();
    private static final VarHandle KIND = MethodHandles.arrayElementVarHandle(byte[].class);

    private final long[] numbers = new long[RECORDS * Field.PLACES];
    private final @Nullable Object[] objects = new Object[RECORDS * 2];
    /** One more than the ordinal. It is written last, and so publishes a record. */
    private final byte[] kinds = new byte[RECORDS];

    private final ThreadLog[] pageOwners = new ThreadLog[RECORDS / Recording.PAGE_RECORDS];

    @Nullable
    Kind kind(int id) {
        byte code = (byte) KIND.getAcquire(kinds, slot(id));
        return code == 0 ? null : KINDS[code - 1];
    }

    void publish(int id, Kind kind, long startNanos) {
        set(id, Field.START, startNanos);
        set(id, Field.END, Recording.UNFINISHED);
        KIND.setRelease(kinds, slot(id), (byte) (kind.ordinal() + 1));
    }

    long get(int id, int field) {
        return numbers[slot(id) * Field.PLACES + field];
    }

    void set(int id, int field, long value) {
        numbers[slot(id) * Field.PLACES + field] = value;
    }

    @Nullable
    Object subject(int id) {
        return objects[2 * slot(id)];
    }

    void setSubject(int id, Object subject) {
        objects[2 * slot(id)] = subject;
    }

    @Nullable
    Object note(int id) {
        return objects[2 * slot(id) + 1];
    }

    void setNote(int id, Object note) {
        objects[2 * slot(id) + 1] = note;
    }

    ThreadLog owner(int id) {
        return pageOwners[slot(id) / Recording.PAGE_RECORDS];
    }

    void setOwner(int id, ThreadLog owner) {
        pageOwners[slot(id) / Recording.PAGE_RECORDS] = owner;
    }

    private static int slot(int id) {
        return id & (RECORDS - 1);
    }
}
