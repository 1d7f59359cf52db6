// All that lies between the products and attention. A warp takes one head of one token. It normalises and rotates a
// query or key if the layer does, and stores a key or value in its page.
#include "cache.cuh"
#include "rotation.cuh"

// The warp's 32 elements from `i` on, rounded as the CPU's KvCodec rounds them.
INLINE void storeRun(HeadPage page, int slot, int i, float x) {
    if (CACHE_TYPE == Q8_0) {
        constexpr float LARGEST_PEAK = 127 * 65504.f;
        float peak = maxOverLanes(x == x ? fabsf(x) : 2 * LARGEST_PEAK);
        bool fits = peak <= LARGEST_PEAK;
        if (lane() == 0) *page.scale(slot, i) = fits ? (u16)toHalves(peak / 127, 0) : 0xffff;
        if (i < HEAD_SIZE) *page.element(slot, i) = fits ? (u8)(int)rintf(x * (127 / fmaxf(peak, 1e-30f))) : 0xff;
    } else if (i < HEAD_SIZE) {
        if (CACHE_TYPE == F32) *(float*)page.element(slot, i) = x;
        if (CACHE_TYPE == F16) *(u16*)page.element(slot, i) = (u16)toHalves(x, 0);
    }
}

// ROTATED is 0 where there is no rotation. As constants, the layer's choices leave no branch between the loads.
KERNEL store_heads(const float* queries, int queryStride, const float* keys, int keyStride, const float* values,
                   int valueStride, int queryHeads, int kvHeads, const float* queryScale, const float* keyScale,
                   float epsilon, const float* table, int tableStride, const int* slots, u8* keyCache, u8* valueCache,
                   float* output, int outputStride) {
    releaseSuccessor();
    i64 token = blockIdx.x;
    int slot = slots[token];
    int head = blockIdx.y * WARPS + warp();
    bool isQuery = head < queryHeads, isValue = head >= queryHeads + kvHeads;
    head -= isQuery ? 0 : isValue ? queryHeads + kvHeads : queryHeads;
    awaitInputs();
    // Another rank holds the page of a token without a slot.
    if ((isValue && head >= kvHeads) || (!isQuery && slot < 0)) return;

    const float* x = (isQuery   ? queries + token * queryStride
                      : isValue ? values + token * valueStride
                                : keys + token * keyStride) +
                     head * HEAD_SIZE;
    // Every load comes before the first store, which for all that the compiler knows could change what they read.
    float results[RUNS], squares = 0;
    UNROLL for (int run = 0; run < RUNS; run++) {
        results[run] = 32 * run + lane() < HEAD_SIZE ? x[32 * run + lane()] : 0;
        squares = fmaf(results[run], results[run], squares);
    }
    if (!isValue) {
        const float* scale = isQuery ? queryScale : keyScale;
        float inverse = NORMED ? rsqrtf(sumOverLanes(squares) / HEAD_SIZE + epsilon) : 1;
        Rotation rotation = {table + token * tableStride, ROTATED, NEIGHBOURS};
        UNROLL for (int run = 0; run < RUNS; run++) {
            int i = 32 * run + lane();
            if (i < HEAD_SIZE)
                results[run] = rotation.apply([&](int j) { return NORMED ? x[j] * inverse * scale[j] : x[j]; }, i);
        }
    }
    UNROLL for (int run = 0; run < RUNS; run++) {
        int i = 32 * run + lane();
        if (!isQuery) {
            storeRun(HeadPage(isValue ? valueCache : keyCache, slot / PAGE, head, kvHeads), slot % PAGE, i,
                     results[run]);
        } else if (i < HEAD_SIZE) {
            output[token * outputStride + head * HEAD_SIZE + i] = results[run];
        }
    }
}
