// Makes the mistake that CASE names, for the stand-in to notice. It has two warps, and 256 bytes of dynamic shared
// memory.
#include "intrinsics.cuh"

enum Case {
    READ,
    WRITE,
    VECTOR_READ,
    VECTOR_WRITE,
    STREAMED,
    DYNAMIC_SHARED,
    STATIC_SHARED,
    SHIFT,
    DIVIDE,
    RECURSE,
    COPY_FROM,
    COPY_TO,
    MATRIX_ROW,
    SHUFFLE_AFTER_RETURN,
    SHUFFLE_OR_BARRIER,
    TWO_MMAS,
    TWO_BARRIERS,
    NO_AWAIT,
    FRESH_SHARED,
    EARLY_READ,
    RACE
};

__device__ int recurse(volatile int* depth) {
    volatile int deeper = *depth + 1;
    return recurse(&deeper) + deeper;
}

// One variant for all, because compiling takes far longer than running.
extern "C" __global__ void __launch_bounds__(THREADS) test_mistake(int which, int* data, int n) {
    __shared__ int fixed[THREADS];
    int* dynamic = (int*)dynamicShared();
    const int t = threadIdx.x;
    if (which != NO_AWAIT) awaitInputs();
    u32 fragments[4] = {};
    float sums[4] = {};
    switch (which) {
        case READ: data[0] = data[n]; break;
        case WRITE: data[n] = 0; break;
        case VECTOR_READ: *(uint4*)data = *(const uint4*)(data + n); break;
        case VECTOR_WRITE: *(float2*)(data + n) = make_float2(0, 0); break;
        case STREAMED: streamLoad((const uint4*)(data + n)); break;
        case DYNAMIC_SHARED: dynamic[n] = 0; break;
        case STATIC_SHARED: fixed[n] = 0; break;
        case SHIFT: data[0] = 1 << n; break;
        case DIVIDE: data[0] = t / n; break;
        case RECURSE: data[0] = recurse(data); break;
        case COPY_FROM: copyAsync(dynamic, data + n, true); break;
        case COPY_TO: copyAsync(dynamic + n, data, true); break;
        case MATRIX_ROW: loadMatrices(fragments, dynamic + n); break;
        case SHUFFLE_AFTER_RETURN:
            if (t != n) __shfl_xor_sync(~0u, t, 1);
            break;
        case SHUFFLE_OR_BARRIER:
            if (t != n) __shfl_xor_sync(~0u, t, 1);
            __syncthreads();
            break;
        case TWO_MMAS:
            if (t == n) mmaBfloat(sums, fragments, 0, 0);
            if (t != n) mmaBfloat(sums, fragments, 1, 1);
            break;
        case TWO_BARRIERS:
            if (t < n) __syncthreads();
            if (t >= n) __syncthreads();
            break;
        case FRESH_SHARED:
            data[blockIdx.x * THREADS + t] = fixed[t] & dynamic[t];
            fixed[t] = dynamic[t] = 0;
            break;
        case EARLY_READ:
            if (t != 0) break;
            dynamic[0] = dynamic[4] = dynamic[8] = 0;
            copyAsync(dynamic, data, true);
            commitCopies();
            copyAsync(dynamic + 4, data, true);
            commitCopies();
            copyAsync(dynamic + 8, data, true);
            awaitCopies<1>();
            data[1] = dynamic[0], data[2] = dynamic[4];
            awaitCopies<0>();
            data[3] = dynamic[4], data[4] = dynamic[8];
            break;
        case RACE: data[0] = blockIdx.x * THREADS + t; break;
    }
}
