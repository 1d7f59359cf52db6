package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.KvLayout;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.Seats;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.DeltaShape;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Network;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** What a program's layers keep between steps: an allocation for each cache, and then for each recurrence. */
final class StateMemory {
    /** All ones is a NaN in every float type. */
    private static final byte POISON = -1;

    private final List<KvState> states;
    private final List<KvLayout> caches;
    private final List<DeltaShape> recurrences;
    private final KvType type;
    private final StepLimits limits;
    private final List<MemorySegment> allocations = new ArrayList<>();

    StateMemory(Network network, KvType type, StepLimits limits, SegmentAllocator memory) {
        this.type = type;
        this.limits = limits;
        Seats seats = limits.seats();
        states = network.states();
        recurrences = network.recurrences();
        if (!recurrences.isEmpty() && seats.count() == 0) {
            throw new IllegalArgumentException("A recurrent network needs seats.");
        }
        caches = states.stream()
                .map(state -> seats.holds(state)
                        ? new KvLayout(state.heads(), state.headSize(), type, seats.count() * seats.ringPages())
                        : new KvLayout(state, type, limits.pages()))
                .toList();
        caches.forEach(cache -> allocations.add(memory.allocate(cache.bytes())));
        recurrences.forEach(shape -> allocations.add(memory.allocate(seats.count() * shape.stateBytes())));
    }

    KvType type() {
        return type;
    }

    List<KvLayout> caches() {
        return caches;
    }

    List<MemorySegment> allocations() {
        return allocations;
    }

    void poison(int page) {
        Objects.checkIndex(page, limits.pages());
        for (KvState state : states) {
            if (!limits.seats().holds(state)
                    && page % state.stripe().count() == state.stripe().index()) {
                parts(state, page / state.stripe().count()).forEach(part -> part.fill(POISON));
            }
        }
    }

    void poisonSeat(int seat) {
        Seats seats = limits.seats();
        Objects.checkIndex(seat, seats.count());
        for (KvState state : states) {
            for (int i = 0; seats.holds(state) && i < seats.ringPages(); i++) {
                parts(state, seats.page(seat, i)).forEach(part -> part.fill(POISON));
            }
        }
        IntStream.range(0, recurrences.size())
                .forEach(layer -> recurrent(layer, seat).fill(POISON));
    }

    void copySeat(int from, int to, int length) {
        Seats seats = limits.seats();
        Objects.checkIndex(from, seats.count());
        Objects.checkIndex(to, seats.count());
        for (KvState state : states) {
            int end = seats.holds(state) ? StepLimits.pagesFor(state.endVisible(length - 1)) : 0;
            for (int i = state.firstVisible(length) / StepLimits.PAGE; i < end; i++) {
                Iterator<MemorySegment> source =
                        parts(state, seats.page(from, i)).iterator();
                parts(state, seats.page(to, i)).forEach(part -> part.copyFrom(source.next()));
            }
        }
        IntStream.range(0, recurrences.size())
                .forEach(layer -> recurrent(layer, to).copyFrom(recurrent(layer, from)));
    }

    /** Each head's keys and values. */
    private List<MemorySegment> parts(KvState state, int page) {
        KvLayout layout = caches.get(state.index());
        MemorySegment cache = allocations.get(state.index());
        List<MemorySegment> parts = new ArrayList<>();
        for (int head = 0; head < layout.heads(); head++) {
            parts.add(cache.asSlice(layout.key(head, page * StepLimits.PAGE), layout.keyPageBytes()));
            parts.add(cache.asSlice(
                    layout.value(head, page * StepLimits.PAGE), (long) StepLimits.PAGE * layout.valueBytes()));
        }
        return parts;
    }

    private MemorySegment recurrent(int layer, int seat) {
        long bytes = recurrences.get(layer).stateBytes();
        return allocations.get(caches.size() + layer).asSlice(seat * bytes, bytes);
    }
}
