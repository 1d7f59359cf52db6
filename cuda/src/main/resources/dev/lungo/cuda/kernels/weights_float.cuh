// Chunks of BF16 or F16 weights, which lie row by row so that cuBLASLt can read them too.
#pragma once
#include "common.cuh"

struct Chunk {
    uint2 upper[STEPS];
    uint2 lower[STEPS];

    INLINE void load(const u8* weights, int tile, int chunk, int chunks) {
        const uint2* row = (const uint2*)weights + ((i64)(tile * TILE_ROWS + laneRow()) * chunks + chunk) * (CHUNK / 4);
        UNROLL for (int step = 0; step < STEPS; step++) {
            upper[step] = streamLoad(row + 4 * step + laneColumn());
            lower[step] = streamLoad(row + 4 * step + laneColumn() + 8 * chunks * (CHUNK / 4));
        }
    }

    INLINE u32 pair(int step, int index) const {
        uint2 four = index % 2 == 0 ? upper[step] : lower[step];
        return index < 2 ? four.x : four.y;
    }

    // What this lane's four weights of the upper (0) or lower (1) row are worth.
    INLINE float4 values(int step, int row) const {
        u32 first = pair(step, row), second = pair(step, row + 2);
        return WEIGHT_HALF ? make_float4(lowHalf(first), highHalf(first), lowHalf(second), highHalf(second))
                           : make_float4(lowBfloat(first), highBfloat(first), lowBfloat(second), highBfloat(second));
    }
};

// Adds the products of R chunks with T times 8 tokens to the sums, step by step, as cuBLASLt's unsplit
// algorithms do. inputs(tile, step) gives this lane's four inputs.
template <int R, int T, typename Inputs>
INLINE void multiply(float (&sums)[R][T][4], const Chunk (&chunks)[R], Inputs inputs) {
    UNROLL for (int step = 0; step < STEPS; step++) {
        // An F16 is exactly the sum of two BF16s, so the inputs can keep BF16's range.
        u32 heads[R][4], tails[R][4];
        UNROLL for (int r = 0; r < R; r++) {
            UNROLL for (int i = 0; i < 4; i++) {
                u32 pair = chunks[r].pair(step, i);
                u32 head = WEIGHT_HALF ? toBfloats(lowHalf(pair), highHalf(pair)) : pair;
                heads[r][i] = head;
                if (WEIGHT_HALF)
                    tails[r][i] = toBfloats(lowHalf(pair) - lowBfloat(head), highHalf(pair) - highBfloat(head));
            }
        }
        UNROLL for (int t = 0; t < T; t++) {
            uint2 x = inputs(t, step);
            UNROLL for (int r = 0; r < R; r++) {
                mmaBfloat(sums[r][t], heads[r], x.x, x.y);
                if (WEIGHT_HALF) mmaBfloat(sums[r][t], tails[r], x.x, x.y);
            }
        }
    }
}
