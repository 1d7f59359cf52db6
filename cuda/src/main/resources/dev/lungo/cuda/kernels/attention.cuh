// What the attention kernels share. Scores are in units of log 2, so `scale` includes that factor.
#pragma once
#include "cache.cuh"
#include "output.cuh"

#define ATTENTION_PARAMETERS                                                                                    \
    const Sequence *sequences, int sequenceCount, const int *pageTables, const float *queries, int queryStride, \
        u8 *keys, u8 *values, int kvHeads, int group, int window, float scale, Output *output, int outputStride

// What one share of the keys gives a head: its unnormalised output, its highest score, and the sum of its weights.
struct alignas(16) Partial {
    float mixed[HEAD_SIZE];
    float highest;
    float total;
};

// What a row's scores are measured from. While it has seen no key, its highest is minus infinity.
INLINE float baseOf(float highest) { return highest == minusInfinity() ? 0 : highest; }

// This rank holds every STRIPES-th page of a sequence, from page STRIPE on, and sees them as one shorter sequence.
INLINE int heldBefore(int position) {
    constexpr int CYCLE = STRIPES * PAGE;
    return STRIPES == 1 ? position : position / CYCLE * PAGE + min(max(position % CYCLE - STRIPE * PAGE, 0), PAGE);
}

// What a token at this position sees of them, which may be nothing.
INLINE int firstSeen(int position, int window) { return heldBefore(max(0, position - window + 1)); }
INLINE int lastSeen(int position) { return heldBefore(position + 1) - 1; }

// A head that has seen nothing gives zeros.
INLINE float divisorOf(float total) { return STRIPES > 1 && total == 0 ? 1 : total; }

// What join_attention needs after a row's heads.
INLINE void storeLogTotal(Output* row, int heads, int head, float highest, float total) {
    if (STRIPES > 1) store(row + heads * HEAD_SIZE + head, (highest + log2f(total)) * 0.6931471806f);
}
