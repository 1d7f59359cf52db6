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
