// What most kernels need.
#pragma once
#include "intrinsics.cuh"

// BLOCKS says how many should fit a processor. Unless told, the compiler saves registers by issuing each load just
// before its use, and so waits for every one of them.
#ifdef BLOCKS
#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
#else
#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#endif
#define UNROLL _Pragma("unroll")

constexpr int WARPS = THREADS / 32;
constexpr u32 ALL_LANES = 0xffffffffu;

// Rows of activations and of weights are padded to whole chunks. What a product reads is padded with zeros.
constexpr int CHUNK = 128;

INLINE int lane() { return threadIdx.x % 32; }
INLINE int warp() { return threadIdx.x / 32; }

// In the fragments of a matrix instruction, four lanes share the rows laneRow() and laneRow() + 8.
INLINE int laneRow() { return lane() / 4; }
INLINE int laneColumn() { return lane() % 4; }

INLINE int ceilDiv(int count, int size) { return (count + size - 1) / size; }
INLINE float minusInfinity() { return __uint_as_float(0xff800000u); }

INLINE float lowBfloat(u32 pair) { return __uint_as_float(pair << 16); }
INLINE float highBfloat(u32 pair) { return __uint_as_float(pair & 0xffff0000u); }
INLINE float lowHalf(u32 pair) { return fromHalf((u16)pair); }
INLINE float highHalf(u32 pair) { return fromHalf((u16)(pair >> 16)); }

// Every lane of a group of LANES gets the same bits.
template <int LANES = 32>
INLINE float sumOverLanes(float x) {
    UNROLL for (int distance = LANES / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(ALL_LANES, x, distance);
    return x;
}

template <int LANES = 32>
INLINE float maxOverLanes(float x) {
    UNROLL for (int distance = LANES / 2; distance > 0; distance /= 2) {
        x = fmaxf(x, __shfl_xor_sync(ALL_LANES, x, distance));
    }
    return x;
}
