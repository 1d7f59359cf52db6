package dev.lungo.runtime.executor;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The least that a list of thunks needs of its buffers: for each allocation, the furthest use and one write. */
final class Footprint {
    private record Claim(String thunk, BufferUse use) {}

    private final Map<Integer, Claim> furthest = new HashMap<>();
    private final Map<Integer, Claim> written = new HashMap<>();
    private final boolean refuseAliases;

    Footprint(List<Thunk> thunks, boolean refuseAliases) {
        this.refuseAliases = refuseAliases;
        for (Thunk thunk : thunks) {
            for (BufferUse use : thunk.bufferUses()) {
                Claim claim = new Claim(thunk.name(), use);
                Claim known = furthest.get(use.allocation());
                if (known == null || known.use.end() < use.end()) {
                    furthest.put(use.allocation(), claim);
                }
                if (use.writes()) {
                    written.putIfAbsent(use.allocation(), claim);
                }
            }
        }
    }

    void validate(Buffers buffers) {
        for (Claim claim : furthest.values()) {
            if (claim.use.allocation() >= buffers.count()) {
                throw refusal(claim, "there are only %d allocations. Pass more".formatted(buffers.count()));
            }
            long size = buffers.allocation(claim.use.allocation()).byteSize();
            if (claim.use.end() > size) {
                throw refusal(claim, "that allocation has %d bytes. Pass a larger one".formatted(size));
            }
        }
        for (Claim claim : written.values()) {
            MemorySegment target = buffers.allocation(claim.use.allocation());
            if (target.isReadOnly()) {
                throw refusal(claim, "that allocation is read-only. Pass a writable one");
            }
            if (refuseAliases) {
                refuseAliases(claim, target, buffers);
            }
        }
    }

    private void refuseAliases(Claim claim, MemorySegment target, Buffers buffers) {
        for (int other : furthest.keySet()) {
            if (other != claim.use.allocation()
                    && target.asOverlappingSlice(buffers.allocation(other))
                            .filter(shared -> shared.byteSize() > 0)
                            .isPresent()) {
                throw refusal(claim, "allocation %d shares its memory. Pass that memory once".formatted(other));
            }
        }
    }

    private static IllegalArgumentException refusal(Claim claim, String problem) {
        return new IllegalArgumentException(
                "Thunk %s declares a %s, but %s.".formatted(claim.thunk, claim.use, problem));
    }
}
