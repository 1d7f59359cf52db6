// Every instruction that needs PTX. The kernels use no other, so that tests can replace this file and run them on a
// CPU.
#pragma once

#define INLINE __device__ __forceinline__

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

INLINE u8* dynamicShared() {
    extern __shared__ __align__(128) u8 bytes[];
    return bytes;
}

// Lets the next kernel in the stream start. It still waits in awaitInputs() until this one has ended.
INLINE void releaseSuccessor() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Before this, a kernel may read only weights and the step, and write nothing. Every block must get here, or the
// kernel after it could overtake the one before.
INLINE void awaitInputs() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Reads of weights, which are not worth a place in the first-level cache. They are not marked read-only, because the
// assembler would then move them behind awaitInputs().
INLINE uint4 streamLoad(const uint4* at) {
    uint4 v;
    asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(at));
    return v;
}

INLINE uint2 streamLoad(const uint2* at) {
    uint2 v;
    asm volatile("ld.global.L1::no_allocate.v2.u32 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : "l"(at));
    return v;
}

INLINE u32 streamLoad(const u32* at) {
    u32 v;
    asm volatile("ld.global.L1::no_allocate.u32 %0, [%1];" : "=r"(v) : "l"(at));
    return v;
}

// Asks for the line at this address in the first-level cache.
INLINE void prefetchLine(const void* at) { asm volatile("prefetch.global.L1 [%0];" ::"l"(at)); }

// Asks for a multiple of 16 aligned bytes in the second-level cache, where the GPU can do that in one instruction.
INLINE void prefetchRange(const void* at, int bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at), "r"(bytes) : "memory");
#endif
}

// Starts copying 16 aligned bytes from global to shared memory. Unless `wanted`, it reads nothing and writes zeros.
INLINE void copyAsync(void* shared, const void* global, bool wanted) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((u32)__cvta_generic_to_shared(shared)),
                 "l"(global), "r"(wanted ? 16 : 0)
                 : "memory");
}

// Closes a group of this thread's copies.
INLINE void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for all but this thread's newest PENDING groups.
template <int PENDING>
INLINE void awaitCopies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// Four 8x8 matrices of 16-bit elements from shared memory. Lanes 8m to 8m + 7 each point to one row of matrix m.
INLINE void loadMatrices(u32 (&m)[4], const void* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"((u32)__cvta_generic_to_shared(row))
                 : "memory");
}

INLINE void loadMatricesTransposed(u32 (&m)[4], const void* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"((u32)__cvta_generic_to_shared(row))
                 : "memory");
}

// c += a * b over a warp, in the fragments of mma.m16n8k16.
INLINE void mmaBfloat(float (&c)[4], const u32 (&a)[4], u32 b0, u32 b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

INLINE void mmaHalf(float (&c)[4], const u32 (&a)[4], u32 b0, u32 b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// (bits & mask) | others in one instruction, which the compiler does not find for two constants.
INLINE u32 maskAndSet(u32 bits, u32 mask, u32 others) {
    u32 result;
    asm("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(result) : "r"(bits), "r"(mask), "r"(others));
    return result;
}

// a * b + c for two BF16 numbers at once, rounded once.
INLINE u32 fmaBfloats(u32 a, u32 b, u32 c) {
    u32 result;
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

// Rounds to nearest even, with `low` in the low half.
INLINE u32 toBfloats(float low, float high) {
    u32 result;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low));
    return result;
}

INLINE u32 toHalves(float low, float high) {
    u32 result;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low));
    return result;
}

INLINE float fromHalf(u16 half) {
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(half));
    return result;
}

// 2 to the power of x, within two units in the last place. Exact at 0, and 0 for every result below 2^-126.
INLINE float fastExp2(float x) {
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}
