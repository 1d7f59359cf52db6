// The `count` highest logits in each slice of each row, in falling order. A thread keeps SHARE logits in registers.
#include "common.cuh"

// Orders by logit, with NaN highest, and equal logits by falling token. Every key is above 0.
INLINE u64 keyOf(float logit, int token) {
    u32 bits = logit != logit ? 0x7fffffffu : logit == 0 ? 0 : __float_as_uint(logit);
    return (u64)(bits >> 31 ? ~bits : bits | 0x80000000u) << 32 | (u32)~token;
}

INLINE u64 higher(u64 a, u64 b) { return a > b ? a : b; }

KERNEL likeliest(const float* logits, int stride, int vocabulary, int count, u64* ranked) {
    releaseSuccessor();
    awaitInputs();
    u64 keys[SHARE];
    UNROLL for (int j = 0; j < SHARE; j++) {
        int token = (blockIdx.y * SHARE + j) * THREADS + threadIdx.x;
        keys[j] = token < vocabulary ? keyOf(logits[(i64)blockIdx.x * stride + token], token) : 0;
    }
    __shared__ u64 ofWarps[2][WARPS];
    u64 ceiling = ~0ull;
    for (int rank = 0; rank < count; rank++) {
        u64 best = 0;
        UNROLL for (int j = 0; j < SHARE; j++) best = rank == 0 || keys[j] < ceiling ? higher(best, keys[j]) : best;
        UNROLL for (int distance = 16; distance > 0; distance /= 2) best =
            higher(best, __shfl_xor_sync(ALL_LANES, best, distance));
        if (lane() == 0) ofWarps[rank % 2][warp()] = best;
        __syncthreads();
        UNROLL for (int w = 0; w < WARPS; w++) best = higher(best, ofWarps[rank % 2][w]);
        if (threadIdx.x == 0) ranked[((i64)blockIdx.x * gridDim.y + blockIdx.y) * count + rank] = best;
        ceiling = best;
    }
}
