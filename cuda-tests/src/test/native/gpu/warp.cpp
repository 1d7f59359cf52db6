// Operations in which the lanes of a warp meet. Fragments are laid out as in the PTX ISA, with lane = 4 * group +
// member.
#include <immintrin.h>

#include "block.h"

namespace standin {
namespace {

void requireOwnLane(unsigned lanes, Site site) {
    if (!(lanes >> running->index % WARP & 1)) {
        fail(Status::LAUNCH_FAILED, "the mask at %s:%d leaves out the lane that gives it", site.file, site.line);
    }
}

void completeShuffle(Thread* warp, unsigned lanes) {
    for (int lane = 0; lane < WARP; lane++) {
        if (lanes >> lane & 1) *static_cast<uint64_t*>(warp[lane].result) = warp[warp[lane].sourceLane].bits;
    }
}

// A lane gets elements 2 * member and 2 * member + 1 of row `group`, or of column `group` if transposed.
void completeMatrices(Thread* warp, bool transposed) {
    for (int matrix = 0; matrix < 4; matrix++) {
        auto row = [&](int index) { return static_cast<const uint16_t*>(warp[8 * matrix + index].operand); };
        for (int lane = 0; lane < WARP; lane++) {
            int group = lane / 4, pair = lane % 4 * 2;
            static_cast<uint32_t*>(warp[lane].result)[matrix] =
                transposed ? row(pair)[group] | uint32_t(row(pair + 1)[group]) << 16
                           : row(group)[pair] | uint32_t(row(group)[pair + 1]) << 16;
        }
    }
}

// The lower four of eight 16-bit numbers.
__m256d widen(__m128i numbers, bool half) {
    return _mm256_cvtps_pd(half ? _mm_cvtph_ps(numbers)
                                : _mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), numbers)));
}

// With k = 2 * member, the registers of A hold pairs at (group, k), (group + 8, k), (group, k + 8), (group + 8, k + 8);
// those of B pairs at (k, group), (k + 8, group); those of C a pair at (group, k) and one at (group + 8, k).
void completeMma(Thread* warp, bool half) {
    alignas(32) double a[16][16], b[16][8];
    alignas(16) float c[16][8];
    for (int lane = 0; lane < WARP; lane++) {
        int group = lane / 4, k = lane % 4 * 2;
        __m128i ofA = _mm_loadu_si128(static_cast<const __m128i*>(warp[lane].operand));
        _mm256_storeu2_m128d(&a[group + 8][k], &a[group][k], widen(ofA, half));
        _mm256_storeu2_m128d(&a[group + 8][k + 8], &a[group][k + 8], widen(_mm_unpackhi_epi64(ofA, ofA), half));
        __m256d ofB = widen(_mm_cvtsi64_si128(warp[lane].bits), half);
        b[k][group] = ofB[0], b[k + 1][group] = ofB[1], b[k + 8][group] = ofB[2], b[k + 9][group] = ofB[3];
        auto* ofC = static_cast<const float*>(warp[lane].result);
        c[group][k] = ofC[0], c[group][k + 1] = ofC[1], c[group + 8][k] = ofC[2], c[group + 8][k + 1] = ofC[3];
    }
    for (int top = 0; top < 16; top += 4) {
        __m256d sums[8];  // Two for each of four rows.
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) sums[i] = _mm256_cvtps_pd(_mm_load_ps(&c[top + i / 2][i % 2 * 4]));
        for (int k = 0; k < 16; k++) {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                sums[i] = _mm256_fmadd_pd(_mm256_set1_pd(a[top + i / 2][k]), _mm256_load_pd(&b[k][i % 2 * 4]), sums[i]);
            }
        }
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) _mm_store_ps(&c[top + i / 2][i % 2 * 4], _mm256_cvtpd_ps(sums[i]));
    }
    for (int lane = 0; lane < WARP; lane++) {
        int group = lane / 4, k = lane % 4 * 2;
        auto* ofC = static_cast<float*>(warp[lane].result);
        ofC[0] = c[group][k], ofC[1] = c[group][k + 1], ofC[2] = c[group + 8][k], ofC[3] = c[group + 8][k + 1];
    }
}

}  // namespace

void completeWarpOperation(Wait operation, Thread* warp, unsigned lanes) {
    switch (operation) {
        case Wait::SHUFFLE: return completeShuffle(warp, lanes);
        case Wait::MATRICES:
        case Wait::MATRICES_TRANSPOSED: return completeMatrices(warp, operation == Wait::MATRICES_TRANSPOSED);
        case Wait::MMA_BFLOAT:
        case Wait::MMA_HALF: return completeMma(warp, operation == Wait::MMA_HALF);
        default: return;
    }
}

void warpBarrier(unsigned lanes, Site site) {
    requireOwnLane(lanes, site);
    suspend(Wait::WARP_BARRIER, lanes, site);
}

unsigned long long shuffle(unsigned lanes, unsigned long long bits, int sourceLane, Site site) {
    requireOwnLane(lanes, site);
    if (!(lanes >> sourceLane & 1)) {
        fail(Status::LAUNCH_FAILED, "the shuffle at %s:%d reads lane %d, which its mask leaves out", site.file,
             site.line, sourceLane);
    }
    uint64_t result;
    running->result = &result;
    running->bits = bits;
    running->sourceLane = sourceLane;
    suspend(Wait::SHUFFLE, lanes, site);
    return result;
}

void loadMatrices(unsigned* fragments, const void* row, bool transposed, Site site) {
    if (uintptr_t(row) % 16 != 0)
        fail(Status::MISALIGNED_ADDRESS, "ldmatrix has a misaligned row at %s:%d", site.file, site.line);
    if (!isShared(row, 16))
        fail(Status::ILLEGAL_ADDRESS, "ldmatrix reads outside shared memory at %s:%d", site.file, site.line);
    running->result = fragments;
    running->operand = row;
    suspend(transposed ? Wait::MATRICES_TRANSPOSED : Wait::MATRICES, ALL_LANES, site);
}

void mma(float* c, const unsigned* a, unsigned long long b, bool half, Site site) {
    running->result = c;
    running->operand = a;
    running->bits = b;
    suspend(half ? Wait::MMA_HALF : Wait::MMA_BFLOAT, ALL_LANES, site);
}

}  // namespace standin
