// Applies the intrinsic that CASE names. Each thread has WORDS words of input and as many of output.
#include "intrinsics.cuh"

constexpr int WORDS = 12;
constexpr u32 ALL = 0xffffffff;

enum Case { BITS, CONVERSIONS, EXACT, APPROXIMATE, SHUFFLES, MATRICES, MMA, COPIES, LOADS, BARRIERS };

__constant__ int SQUARES[4] = {0, 1, 4, 9};

INLINE u32 bits(float value) { return __float_as_uint(value); }

extern "C" __global__ void __launch_bounds__(THREADS) test_intrinsic(const u32* inputs, u32* outputs) {
    __shared__ __align__(16) u32 tile[THREADS][4];
    releaseSuccessor();
    awaitInputs();
    const int t = threadIdx.x;
    const u32* in = inputs + t * WORDS;
    u32* out = outputs + t * WORDS;
    const float x = __uint_as_float(in[0]), y = __int_as_float((int)in[1]), z = __uint_as_float(in[2]);

    if constexpr (CASE == BITS) {
        out[0] = __byte_perm(in[0], in[1], in[2]);
        out[1] = maskAndSet(in[0], in[1], in[2]);
        out[2] = min((int)in[0], (int)in[1]);
        out[3] = max((int)in[0], (int)in[1]);
        out[4] = min(in[0], in[1]);
        out[5] = SQUARES[in[0] & 3];
    } else if constexpr (CASE == CONVERSIONS) {
        out[0] = toBfloats(x, y);
        out[1] = toHalves(x, y);
        out[2] = bits(fromHalf((u16)in[2]));
        out[3] = fmaBfloats(in[3], in[4], in[5]);
    } else if constexpr (CASE == EXACT) {
        out[0] = bits(fmaf(x, y, z));
        out[1] = bits(x * y + z);
        out[2] = bits(fmaxf(x, y));
        out[3] = bits(fminf(x, y));
        out[4] = bits(sqrtf(fabsf(x)));
        out[5] = bits(rintf(x));
        out[6] = bits(x / y);
    } else if constexpr (CASE == APPROXIMATE) {
        float sine, cosine;
        sincosf(y, &sine, &cosine);
        out[0] = bits(fastExp2(x));
        out[1] = bits(exp2f(x));
        out[2] = bits(expf(x * 0.5f));
        out[3] = bits(rsqrtf(y));
        out[4] = bits(sine);
        out[5] = bits(cosine);
        out[6] = bits(__fdividef(x, z));
    } else if constexpr (CASE == SHUFFLES) {
        out[0] = __shfl_sync(ALL, in[0], (int)(in[2] & 63));
        out[1] = __shfl_sync(ALL, (int)in[0], 3, 8);
        out[2] = bits(__shfl_xor_sync(ALL, x, 5));
        out[3] = __shfl_xor_sync(ALL, in[0], 9, 8);
        const u64 wide = __shfl_xor_sync(ALL, in[0] | (u64)in[1] << 32, 16);
        out[4] = (u32)wide;
        out[5] = (u32)(wide >> 32);
        if (t & 16) {
            out[6] = __shfl_xor_sync(0xffff0000, in[0], 1);
        } else {
            out[6] = __shfl_xor_sync(0x0000ffff, in[0], 2);
        }
    } else if constexpr (CASE == MATRICES) {
        *(uint4*)tile[t] = *(const uint4*)in;
        __syncthreads();
        u32 plain[4], transposed[4];
        loadMatrices(plain, tile[in[4] % THREADS]);
        loadMatricesTransposed(transposed, tile[in[4] % THREADS]);
        *(uint4*)out = make_uint4(plain[0], plain[1], plain[2], plain[3]);
        *(uint4*)(out + 4) = make_uint4(transposed[0], transposed[1], transposed[2], transposed[3]);
    } else if constexpr (CASE == MMA) {
        const u32 a[4] = {in[4], in[5], in[6], in[7]};
        float c[4] = {x, y, z, __uint_as_float(in[3])};
        if (in[10] != 0) {
            mmaHalf(c, a, in[8], in[9]);
        } else {
            mmaBfloat(c, a, in[8], in[9]);
        }
        *(float4*)out = make_float4(c[0], c[1], c[2], c[3]);
    } else if constexpr (CASE == COPIES) {
        uint4* stages = (uint4*)dynamicShared();
#pragma unroll
        for (int stage = 0; stage < 3; stage++) {
            copyAsync(stages + stage * THREADS + t, in + 4 * stage, stage != 1 || t % 3 != 0);
            commitCopies();
        }
        awaitCopies<1>();
        __syncthreads();
        ((uint4*)out)[0] = stages[THREADS - 1 - t];
        ((uint4*)out)[1] = stages[THREADS + t];
        awaitCopies<0>();
        ((uint4*)out)[2] = stages[2 * THREADS + t];
    } else if constexpr (CASE == LOADS) {
        prefetchLine(in);
        *(uint4*)out = streamLoad((const uint4*)(in + 8));
        *(uint2*)(out + 4) = streamLoad((const uint2*)(in + 2));
        out[6] = streamLoad(in + 5);
    } else if constexpr (CASE == BARRIERS) {
        tile[t][0] = in[0];
        __syncwarp();
        out[0] = tile[t ^ 31][0];
        if (t >= THREADS - 32) return;
        tile[t][1] = in[1];
        __syncthreads();
        out[1] = tile[THREADS - 33 - t][1];
    }
}
