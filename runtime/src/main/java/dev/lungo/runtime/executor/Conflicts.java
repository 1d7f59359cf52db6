package dev.lungo.runtime.executor;

import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds what each thunk must follow from the last writer and the readers since, per range and per resource. A conflict
 * that this leaves out is implied by a path through a later writer, so the reduced graph is that of comparing all pairs.
 */
final class Conflicts {
    /** Immutable, so that both halves of a split range can share it. */
    private record Reader(int node, @Nullable Reader earlier) {}

    private static final class History {
        int writer = -1;

        @Nullable
        Reader readers;

        History copy() {
            History copy = new History();
            copy.writer = writer;
            copy.readers = readers;
            return copy;
        }

        void use(int node, boolean writes, BitSet follows) {
            if (writer >= 0) {
                follows.set(writer);
            }
            if (writes) {
                for (Reader reader = readers; reader != null; reader = reader.earlier) {
                    follows.set(reader.node);
                }
                writer = node;
                readers = null;
            } else {
                readers = new Reader(node, readers);
            }
        }
    }

    private static final class Allocation {
        /** Each history covers the bytes from its key to the next key. */
        final TreeMap<Long, History> spans = new TreeMap<>();

        final Map<Long, History> emptyRanges = new HashMap<>();

        Allocation() {
            spans.put(0L, new History());
        }

        void use(int node, BufferUse use, BitSet follows) {
            if (use.length() == 0) {
                emptyRanges.computeIfAbsent(use.offset(), _ -> new History()).use(node, use.writes(), follows);
                return;
            }
            splitAt(use.offset());
            splitAt(use.end());
            for (History history : spans.subMap(use.offset(), use.end()).values()) {
                history.use(node, use.writes(), follows);
            }
            if (use.writes()) {
                spans.subMap(use.offset(), false, use.end(), false).clear();
            }
        }

        private void splitAt(long offset) {
            Map.Entry<Long, History> covering = Objects.requireNonNull(spans.floorEntry(offset));
            if (covering.getKey() != offset) {
                spans.put(offset, covering.getValue().copy());
            }
        }
    }

    private final Map<Integer, Allocation> allocations = new HashMap<>();
    private final IdentityHashMap<Resource, History> resources = new IdentityHashMap<>();

    /** Call in list order. Sets the earlier nodes that must have finished, and those that must have been started. */
    void add(int node, Thunk thunk, BitSet finished, BitSet started) {
        for (BufferUse use : thunk.bufferUses()) {
            allocations.computeIfAbsent(use.allocation(), _ -> new Allocation()).use(node, use, finished);
        }
        for (ResourceUse use : thunk.resourceUses()) {
            resources
                    .computeIfAbsent(use.resource(), _ -> new History())
                    .use(
                            node,
                            use.access() == Access.WRITE,
                            use.resource().kind() == Resource.Kind.TOKEN ? finished : started);
        }
        finished.clear(node);
        started.clear(node);
    }
}
