// Rotary position encoding. A token's row of the table holds a cosine for each rotated element, then a signed sine.
#pragma once
#include "common.cuh"

struct Rotation {
    const float* table;
    int rotated;
    int neighbours;

    // Element i of a head, whose elements before the turn are head(i).
    template <typename Head>
    INLINE float apply(Head head, int i) const {
        if (i >= rotated) return head(i);
        int partner = neighbours ? i ^ 1 : i < rotated / 2 ? i + rotated / 2 : i - rotated / 2;
        return fmaf(head(i), table[i], head(partner) * table[rotated + i]);
    }
};
