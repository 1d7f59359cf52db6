package dev.lungo.runtime.executor;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One thunk's view of a run in checking mode: private copies of its declared ranges, each between stretches of poison.
 * Ranges that overlap share a copy, and a copy keeps its original's address modulo 64.
 */
final class Sandbox extends RunContext implements AutoCloseable {
    private static final byte POISON = (byte) 0xFF;
    private static final int ALIGNMENT = 64;
    private static final int MIN_GUARD_BYTES = 4 * 1024;
    private static final int MAX_GUARD_BYTES = 64 * 1024;
    private static final MemorySegment INTACT_POISON =
            MemorySegment.ofArray(new byte[MAX_GUARD_BYTES + ALIGNMENT]).fill(POISON);

    private final RunContext outer;
    private final Arena arena = Arena.ofShared();
    private final List<Copy> copies = new ArrayList<>();

    Sandbox(RunContext outer, List<BufferUse> declared) {
        this.outer = outer;
        List<BufferUse> sorted = new ArrayList<>(declared);
        sorted.sort(Comparator.comparingInt(BufferUse::allocation)
                .thenComparingLong(BufferUse::offset)
                .thenComparingLong(BufferUse::length));
        try {
            for (int from = 0, to; from < sorted.size(); from = to) {
                BufferUse first = sorted.get(from);
                long end = first.end();
                for (to = from + 1; to < sorted.size(); to++) {
                    BufferUse next = sorted.get(to);
                    if (next.allocation() != first.allocation() || next.offset() >= end) {
                        break;
                    }
                    end = Math.max(end, next.end());
                }
                copies.add(new Copy(sorted.subList(from, to), end));
            }
        } catch (RuntimeException | Error e) {
            arena.close();
            throw e;
        }
    }

    @Override
    public long address(BufferUse use) {
        return memory(use).address();
    }

    @Override
    public MemorySegment memory(BufferUse use) {
        for (Copy copy : copies) {
            for (BufferUse declared : copy.uses) {
                if (covers(declared, use)) {
                    MemorySegment bytes = copy.slice(use.offset(), use.end());
                    return use.writes() ? bytes : bytes.asReadOnly();
                }
            }
        }
        throw new IllegalStateException(
                "It asked for a %s, which it did not declare. Add it to bufferUses().".formatted(use));
    }

    @Override
    int readSelector(BufferUse use) {
        return Buffers.readSelector(
                memory(BufferUse.read(use.allocation(), use.offset(), use.length())), 0, use.length());
    }

    @Override
    Run run() {
        return outer.run();
    }

    /** Nothing is copied back from a thunk that broke its declaration. */
    void verifyAndCopyBack() {
        for (Copy copy : copies) {
            copy.verifyPoison();
            copy.verifyReadOnlyBytes();
        }
        for (Copy copy : copies) {
            for (BufferUse use : copy.uses) {
                if (use.writes()) {
                    outer.memory(use).copyFrom(copy.slice(use.offset(), use.end()));
                }
            }
        }
    }

    @Override
    public void close() {
        arena.close();
    }

    private static boolean covers(BufferUse declared, BufferUse asked) {
        return declared.allocation() == asked.allocation()
                && declared.offset() <= asked.offset()
                && asked.end() <= declared.end()
                && (declared.writes() || !asked.writes());
    }

    /** Overlapping uses of one allocation, ascending by offset, and the block that stands in for their bytes. */
    private final class Copy {
        final List<BufferUse> uses;
        private final long start;
        private final long end;
        private final long leadingPoison;
        private final MemorySegment block;

        Copy(List<BufferUse> uses, long end) {
            this.uses = uses;
            this.start = uses.getFirst().offset();
            this.end = end;
            // As wide as the range, within bounds, so that a stray row of a small matrix still lands in poison.
            int guard = Math.clamp(end - start, MIN_GUARD_BYTES, MAX_GUARD_BYTES) / ALIGNMENT * ALIGNMENT;
            leadingPoison = guard + (outer.memory(uses.getFirst()).address() & (ALIGNMENT - 1));
            block = arena.allocate(leadingPoison + (end - start) + guard, ALIGNMENT);
            before().fill(POISON);
            after().fill(POISON);
            long copied = start;
            for (BufferUse use : uses) {
                if (use.end() > copied) {
                    slice(copied, use.end()).copyFrom(outer.memory(use).asSlice(copied - use.offset()));
                    copied = use.end();
                }
            }
        }

        MemorySegment slice(long from, long to) {
            return block.asSlice(leadingPoison + (from - start), to - from);
        }

        void verifyPoison() {
            long damaged = firstDamage(before());
            if (damaged >= 0) {
                throw strayWrite(start - leadingPoison + damaged, "before", uses.getFirst());
            }
            damaged = firstDamage(after());
            if (damaged >= 0) {
                throw strayWrite(
                        end + damaged,
                        "past",
                        uses.stream()
                                .max(Comparator.comparingLong(BufferUse::end))
                                .orElseThrow());
            }
        }

        /** No other thunk may write these bytes while this one is in flight, so the originals serve for comparison. */
        void verifyReadOnlyBytes() {
            for (BufferUse read : uses) {
                if (read.writes()) {
                    continue;
                }
                long from = read.offset();
                for (BufferUse write : uses) {
                    if (write.writes()) {
                        verifyUnchanged(read, from, Math.min(write.offset(), read.end()));
                        from = Math.max(from, write.end());
                    }
                }
                verifyUnchanged(read, from, read.end());
            }
        }

        private void verifyUnchanged(BufferUse read, long from, long to) {
            if (from < to) {
                long changed = slice(from, to).mismatch(outer.memory(read).asSlice(from - read.offset(), to - from));
                if (changed >= 0) {
                    throw new IllegalStateException("It changed byte %d, but declared only a %s. Declare a write."
                            .formatted(from + changed, read));
                }
            }
        }

        private MemorySegment before() {
            return block.asSlice(0, leadingPoison);
        }

        private MemorySegment after() {
            return block.asSlice(leadingPoison + (end - start));
        }

        private static long firstDamage(MemorySegment poison) {
            return poison.mismatch(INTACT_POISON.asSlice(0, poison.byteSize()));
        }

        private static IllegalStateException strayWrite(long offset, String side, BufferUse nearest) {
            return new IllegalStateException(
                    "It wrote byte %d, %s its %s. Keep inside the range or declare a wider one."
                            .formatted(offset, side, nearest));
        }
    }
}
