// A product of float weights without matrix instructions: a warp reads one row, and multiplies it with TOKENS tokens.
// For one token this streams the weights best, and it is the one kernel that keeps all of F32's precision.
#include "product.cuh"

constexpr int ELEMENTS = WEIGHT_SINGLE ? 4 : 8;

INLINE void widen(float (&values)[ELEMENTS], uint4 vector, bool half) {
    u32 words[4] = {vector.x, vector.y, vector.z, vector.w};
    UNROLL for (int i = 0; i < ELEMENTS; i++) {
        if (WEIGHT_SINGLE) {
            values[i] = __uint_as_float(words[i % 4]);
        } else if (half) {
            values[i] = i % 2 == 0 ? lowHalf(words[i / 2]) : highHalf(words[i / 2]);
        } else {
            values[i] = i % 2 == 0 ? lowBfloat(words[i / 2]) : highBfloat(words[i / 2]);
        }
    }
}

KERNEL product_plain(PRODUCT_PARAMETERS(uint4)) {
    releaseSuccessor();
    int vectors = chunks * (CHUNK / ELEMENTS);
    int row = blockIdx.x * WARPS + warp();
    int firstToken = blockIdx.y * TOKENS;
    const uint4* source = (const uint4*)weights + (i64)row * vectors;

    // DEPTH loads are always in flight, the first of them while the kernel before is still running.
    uint4 ahead[DEPTH];
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (32 * d + lane() < vectors) ahead[d] = streamLoad(source + 32 * d + lane());
    }
    int further = min(PREFETCH_BYTES, 16 * (vectors - 32 * DEPTH));
    if (further > 0 && lane() == 0) prefetchRange(source + 32 * DEPTH, further);
    awaitInputs();

    float sums[TOKENS] = {};
    for (int first = lane(); first < vectors; first += 32 * DEPTH) {
        UNROLL for (int d = 0; d < DEPTH; d++) {
            int vector = first + 32 * d;
            if (vector >= vectors) break;
            float w[ELEMENTS], x[ELEMENTS];
            widen(w, ahead[d], WEIGHT_HALF);
            if (vector + 32 * DEPTH < vectors) ahead[d] = streamLoad(source + vector + 32 * DEPTH);
            UNROLL for (int t = 0; t < TOKENS; t++) {
                widen(x, input[(i64)min(firstToken + t, tokens - 1) * vectors + vector], false);
                UNROLL for (int i = 0; i < ELEMENTS; i++) sums[t] = fmaf(w[i], x[i], sums[t]);
            }
        }
    }

    Results results = {added, addedStride, output, outputStride, tokens};
    UNROLL for (int t = 0; t < TOKENS; t++) {
        float sum = sumOverLanes(sums[t]);
        if (lane() == t) results.put(firstToken + t, row, sum);
    }
}
