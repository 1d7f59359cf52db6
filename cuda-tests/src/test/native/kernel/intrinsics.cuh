// Takes the place of the kernels' header of this name, which says what each function means.
#pragma once

#define INLINE __device__ __forceinline__

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

using standin::commitCopies;
using standin::fmaBfloats;
using standin::fromHalf;
using standin::toBfloats;
using standin::toHalves;

INLINE u8* dynamicShared() { return standin::dynamicSharedMemory(); }

INLINE void releaseSuccessor() {}

INLINE void awaitInputs() { standin::noteInputsAwaited(); }

// Volatile, because the real loads happen even if nothing uses their values.
INLINE u32 streamLoad(const u32* at) { return *static_cast<const volatile u32*>(at); }

INLINE uint2 streamLoad(const uint2* at) {
    const volatile uint2* from = at;
    return {from->x, from->y};
}

INLINE uint4 streamLoad(const uint4* at) {
    const volatile uint4* from = at;
    return {from->x, from->y, from->z, from->w};
}

INLINE void prefetchLine(const void*) {}
INLINE void prefetchRange(const void*, int) {}

INLINE void copyAsync(void* shared, const void* global, bool wanted, STAND_IN_SITE) {
    standin::startCopy(shared, global, wanted, site);
}

template <int PENDING>
INLINE void awaitCopies() {
    standin::awaitCopies(PENDING);
}

INLINE void loadMatrices(u32 (&m)[4], const void* row, STAND_IN_SITE) { standin::loadMatrices(m, row, false, site); }

INLINE void loadMatricesTransposed(u32 (&m)[4], const void* row, STAND_IN_SITE) {
    standin::loadMatrices(m, row, true, site);
}

INLINE void mmaBfloat(float (&c)[4], const u32 (&a)[4], u32 b0, u32 b1, STAND_IN_SITE) {
    standin::mma(c, a, b0 | u64(b1) << 32, false, site);
}

INLINE void mmaHalf(float (&c)[4], const u32 (&a)[4], u32 b0, u32 b1, STAND_IN_SITE) {
    standin::mma(c, a, b0 | u64(b1) << 32, true, site);
}

INLINE u32 maskAndSet(u32 bits, u32 mask, u32 others) { return (bits & mask) | others; }

INLINE float fastExp2(float x) { return x < -126 ? 0 : exp2f(x); }
