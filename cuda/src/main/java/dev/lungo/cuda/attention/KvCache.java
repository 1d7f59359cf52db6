package dev.lungo.cuda.attention;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.driver.Memory;
import dev.lungo.graph.backend.KvType;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.KvState;
import dev.lungo.graph.ir.Stripe;
import java.util.List;
import java.util.Map;

/** One layer's keys and then its values, each laid out as {@code cache.cuh} says. */
public record KvCache(KvState state, KvType type, int pages, long address) {
    /** Starts as zeros: a library may read a page's unused slots, and a NaN there would spread. */
    public static KvCache allocate(KvState state, KvType type, int pages, Memory memory, GpuStream stream) {
        long bytes = 2L * pages * pageBytes(state, type);
        KvCache cache = new KvCache(state, type, pages, memory.allocate(bytes, "the cache of keys and values"));
        stream.fill(cache.address, bytes, 0);
        return cache;
    }

    /** Of one page of keys, or of values. */
    static long pageBytes(KvState state, KvType type) {
        return type.bytesPerToken(List.of(state)) / 2 * StepLimits.PAGE;
    }

    /** What tells a kernel the layout. */
    public static Map<String, Object> macros(int headSize, KvType type) {
        return Map.of("HEAD_SIZE", headSize, "CACHE_TYPE", type);
    }

    public long keys() {
        return address;
    }

    public long values() {
        return address + bytes() / 2;
    }

    public long bytes() {
        return 2L * pages * pageBytes(state, type);
    }

    /** All ones is a NaN in every type. */
    public void poison(int page, GpuStream stream) {
        Stripe stripe = state.stripe();
        if (page % stripe.count() == stripe.index()) {
            long bytes = pageBytes(state, type);
            long offset = page / stripe.count() * bytes;
            stream.fill(keys() + offset, bytes, -1);
            stream.fill(values() + offset, bytes, -1);
        }
    }
}
