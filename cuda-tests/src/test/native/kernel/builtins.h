// The part of CUDA C++ that Lungo's kernels use, for g++.
#pragma once

#include "runtime.h"

#define __global__
#define __device__
#define __constant__
#define __restrict__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// One block runs at a time. These are all that a kernel's .bss holds, so they can be measured and spoiled together.
#define __shared__ static

extern "C" const standin::Index threadIdx, blockIdx, blockDim, gridDim;

#define STAND_IN_VECTORS(name, T)                                       \
    struct alignas(8) name##2 { T x, y; };                              \
    struct alignas(16) name##4 { T x, y, z, w; };                       \
    __forceinline__ name##2 make_##name##2(T x, T y) { return {x, y}; } \
    __forceinline__ name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
STAND_IN_VECTORS(int, int)
STAND_IN_VECTORS(uint, unsigned)
STAND_IN_VECTORS(float, float)

#define STAND_IN_SITE standin::Site site = standin::Site::here()

__forceinline__ void __syncthreads(STAND_IN_SITE) { standin::blockBarrier(site); }
__forceinline__ void __syncwarp(unsigned lanes = ~0u, STAND_IN_SITE) { standin::warpBarrier(lanes, site); }

template <class T>
__forceinline__ T __shfl_sync(unsigned lanes, T value, int source, int width = 32, STAND_IN_SITE) {
    int lane = (threadIdx.x % 32 & -width) | (source & (width - 1));
    return standin::bitCast<T>(standin::shuffle(lanes, standin::bitCast<unsigned long long>(value), lane, site));
}

// A lane may read an earlier group of `width` lanes. For a later one it gets its own value.
template <class T>
__forceinline__ T __shfl_xor_sync(unsigned lanes, T value, int flipped, int width = 32, STAND_IN_SITE) {
    int own = threadIdx.x % 32, other = own ^ (flipped & 31);
    return __shfl_sync(lanes, value, other > (own | (width - 1)) ? own : other, 32, site);
}

__forceinline__ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    return standin::permuteBytes(low, high, selector);
}

__forceinline__ float __uint_as_float(unsigned bits) { return standin::bitCast<float>(bits); }
__forceinline__ float __int_as_float(int bits) { return standin::bitCast<float>(bits); }
__forceinline__ unsigned __float_as_uint(float value) { return standin::bitCast<unsigned>(value); }
__forceinline__ int __float_as_int(float value) { return standin::bitCast<int>(value); }

#define STAND_IN_ORDER(A, B)                                                      \
    __forceinline__ auto min(A a, B b) { return decltype(a + b)(a < b ? a : b); } \
    __forceinline__ auto max(A a, B b) { return decltype(a + b)(a > b ? a : b); }
STAND_IN_ORDER(int, int)
STAND_IN_ORDER(int, unsigned)
STAND_IN_ORDER(unsigned, int)
STAND_IN_ORDER(unsigned, unsigned)
STAND_IN_ORDER(long long, long long)
STAND_IN_ORDER(unsigned long long, unsigned long long)

// A number wins over NaN, and -0 is less than +0.
__forceinline__ float fmaxf(float a, float b) {
    return a == b ? __uint_as_float(__float_as_uint(a) & __float_as_uint(b)) : a > b || b != b ? a : b;
}
__forceinline__ float fminf(float a, float b) {
    return a == b ? __uint_as_float(__float_as_uint(a) | __float_as_uint(b)) : a < b || b != b ? a : b;
}

// Or a float would be cut to an int without a word.
float min(float, float) = delete;
float max(float, float) = delete;

__forceinline__ float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__forceinline__ float fabsf(float x) { return __builtin_fabsf(x); }
__forceinline__ float sqrtf(float x) { return __builtin_sqrtf(x); }
__forceinline__ float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
__forceinline__ float rintf(float x) { return __builtin_rintf(x); }

// The GPU multiplies by a reciprocal, which is 0 for a divisor above 2^126.
__forceinline__ float __fdividef(float x, float y) { return x * (fabsf(y) > 0x1p126f ? 0 * (1 / y) : 1 / y); }

extern "C" {
float expf(float x);
float exp2f(float x);
float log2f(float x);
void sincosf(float x, float* sine, float* cosine);
}
