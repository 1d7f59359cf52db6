// Chunks of quantised weights, as Packing.java lays them out. A weight is worth scale * level + minimum. Levels are
// small integers, which BF16 holds exactly, and scales and minimums are applied in F32: no weight is ever rounded.
#pragma once
#include "common.cuh"

constexpr int GROUPS = CHUNK / GROUP;
constexpr int GROUP_STEPS = GROUP / 16;
constexpr u32 BFLOAT_ONES = 0x3f803f80u;
// In BF16, 128 with a number below 128 in its low bits is worth their sum.
constexpr u32 BFLOAT_128S = 0x43004300u;
constexpr u32 SIGNS = 0x80008000u;

// One of a chunk's fields: WORDS words for each of READERS readers, interleaved in vectors of up to four.
template <int WORDS, int READERS>
struct Field {
    static constexpr int BYTES = 4 * WORDS * READERS;
    u32 words[WORDS == 0 ? 1 : WORDS];

    INLINE const u8* load(const u8* at) {
        int reader = READERS == 32 ? lane() : laneRow();
        if constexpr (WORDS == 1) {
            words[0] = streamLoad((const u32*)at + reader);
        } else if constexpr (WORDS == 2) {
            uint2 v = streamLoad((const uint2*)at + reader);
            words[0] = v.x, words[1] = v.y;
        } else {
            UNROLL for (int i = 0; i < WORDS; i += 4) {
                uint4 v = streamLoad((const uint4*)at + i / 4 * READERS + reader);
                words[i] = v.x, words[i + 1] = v.y, words[i + 2] = v.z, words[i + 3] = v.w;
            }
        }
        return at + BYTES;
    }
};

// BITS bits of every code. Each half of a word holds those of one side of 16 / BITS pairs.
template <int BITS>
struct Plane : Field<2 * BITS, 32> {
    // Moves a pair's bits to bit `lowest` of each half, among others.
    INLINE u32 shifted(int pair, int lowest) const {
        constexpr int PAIRS = 16 / BITS;
        int shift = pair % PAIRS * BITS - lowest;
        return shift >= 0 ? this->words[pair / PAIRS] >> shift : this->words[pair / PAIRS] << -shift;
    }
};

// A float for each row and group: a 16-bit float, or with MULTIPLIERS a byte times the chunk's 16-bit float.
struct Factors {
    Field<MULTIPLIERS ? 1 : GROUPS, 8> floats;
    Field<MULTIPLIERS ? GROUPS / 2 : 0, 8> multipliers;
    static constexpr int BYTES = decltype(floats)::BYTES + decltype(multipliers)::BYTES;

    INLINE const u8* load(const u8* at) { return multipliers.load(floats.load(at)); }

    INLINE float get(int group, int row) const {
        u32 pair = floats.words[MULTIPLIERS ? 0 : group];
        float value = SCALE_BFLOAT ? (row == 0 ? lowBfloat(pair) : highBfloat(pair))
                                   : (row == 0 ? lowHalf(pair) : highHalf(pair)) * SCALE_UNIT;
        if (!MULTIPLIERS) return value;
        // Bytes are stored raised by 128. Inside the float 32768 they need no conversion, which is slow.
        u32 raised = __byte_perm(multipliers.words[group / 2], 0x47000000u, 0x7404 | (group % 2 * 2 + row) << 4);
        return fmaf(__uint_as_float(raised), value, -(32768.f + 128.f) * value);
    }
};

// The signed bytes at the bottom of each half, as BF16: their low seven bits, less 128 if the eighth is set.
INLINE u32 widenBytes(u32 bytes) {
    return fmaBfloats(maskAndSet(bytes, 0x007f007fu, BFLOAT_128S), BFLOAT_ONES,
                      maskAndSet(bytes, 0x00800080u, BFLOAT_128S | SIGNS));
}

#ifdef LEVELS_0
// The levels of the four lowest nibbles, a byte each.
INLINE u32 lookUp(u32 nibbles) {
    u32 early = __byte_perm(LEVELS_0, LEVELS_1, nibbles & 0x7777);
    u32 late = __byte_perm(LEVELS_2, LEVELS_3, nibbles & 0x7777);
    return __byte_perm(early, late, maskAndSet(nibbles >> 1, 0x4444, 0x3210));
}
#endif

struct Chunk {
    Plane<LOW_BITS> low;
    Plane<HIGH_BITS == 0 ? 1 : HIGH_BITS> high;
    Factors scales, minimums;
    static constexpr int BYTES = 256 * (LOW_BITS + HIGH_BITS) + Factors::BYTES * (1 + MINIMUMS);

    INLINE void load(const u8* weights, int tile, int chunk, int chunks) {
        const u8* at = low.load(weights + ((i64)tile * chunks + chunk) * BYTES);
        if (HIGH_BITS > 0) at = high.load(at);
        at = scales.load(at);
        if (MINIMUMS) minimums.load(at);
    }

    // The levels of one of a step's four pairs, as BF16.
    INLINE u32 pair(int step, int index) const {
#ifdef LEVELS_0
        u32 word = low.words[step];
        return widenBytes(__byte_perm(lookUp(word), lookUp(word >> 16), index | (4 + index) << 8));
#else
        u32 bits = low.shifted(4 * step + index, 0);
        if (LOW_BITS == 8) return widenBytes(bits);
        u32 raised = maskAndSet(bits, ((1 << LOW_BITS) - 1) * 0x10001u, BFLOAT_128S);
        if (HIGH_BITS > 0) {
            raised = maskAndSet(high.shifted(4 * step + index, LOW_BITS),
                                (((1 << HIGH_BITS) - 1) << LOW_BITS) * 0x10001u, raised);
        }
        return fmaBfloats(raised, BFLOAT_ONES, (BFLOAT_128S | SIGNS) + ZERO_CODE * 0x10001u);
#endif
    }

    // What this lane's four weights of the upper (0) or lower (1) row are worth.
    INLINE float4 values(int step, int row) const {
        float scale = scales.get(step / GROUP_STEPS, row);
        float minimum = MINIMUMS ? minimums.get(step / GROUP_STEPS, row) : 0;
        u32 first = pair(step, row), second = pair(step, row + 2);
        return make_float4(fmaf(scale, lowBfloat(first), minimum), fmaf(scale, highBfloat(first), minimum),
                           fmaf(scale, lowBfloat(second), minimum), fmaf(scale, highBfloat(second), minimum));
    }
};

// Adds the products of R chunks with T times 8 tokens to the sums, group by group. inputs(tile, step) gives this
// lane's four inputs.
template <int R, int T, typename Inputs>
INLINE void multiply(float (&sums)[R][T][4], const Chunk (&chunks)[R], Inputs inputs) {
    const u32 ones[4] = {BFLOAT_ONES, BFLOAT_ONES, BFLOAT_ONES, BFLOAT_ONES};
    UNROLL for (int group = 0; group < GROUPS; group++) {
        u32 levels[R][GROUP_STEPS][4];
        float scales[R][2], minimums[R][2];
        UNROLL for (int r = 0; r < R; r++) {
            UNROLL for (int i = 0; i < 4 * GROUP_STEPS; i++) {
                levels[r][i / 4][i % 4] = chunks[r].pair(group * GROUP_STEPS + i / 4, i % 4);
            }
            UNROLL for (int row = 0; row < 2; row++) {
                scales[r][row] = chunks[r].scales.get(group, row);
                if (MINIMUMS) minimums[r][row] = chunks[r].minimums.get(group, row);
            }
        }
        UNROLL for (int t = 0; t < T; t++) {
            float dots[R][4] = {}, inputSums[4] = {};
            UNROLL for (int s = 0; s < GROUP_STEPS; s++) {
                uint2 x = inputs(t, group * GROUP_STEPS + s);
                UNROLL for (int r = 0; r < R; r++) mmaBfloat(dots[r], levels[r][s], x.x, x.y);
                if (MINIMUMS) mmaBfloat(inputSums, ones, x.x, x.y);
            }
            UNROLL for (int r = 0; r < R; r++) {
                UNROLL for (int i = 0; i < 4; i++) {
                    sums[r][t][i] = fmaf(scales[r][i / 2], dots[r][i], sums[r][t][i]);
                    if (MINIMUMS) sums[r][t][i] = fmaf(minimums[r][i / 2], inputSums[i], sums[r][t][i]);
                }
            }
        }
    }
}
