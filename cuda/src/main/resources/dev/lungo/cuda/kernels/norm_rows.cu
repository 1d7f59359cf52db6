// Normalises runs of `size` elements, one run in each block. A thread keeps its SHARE of them in registers.
#include "output.cuh"

INLINE float sumOverBlock(float x, float (&ofWarps)[32]) {
    x = sumOverLanes(x);
    if (lane() == 0) ofWarps[warp()] = x;
    __syncthreads();
    return sumOverLanes(lane() < WARPS ? ofWarps[lane()] : 0);
}

KERNEL norm_rows(const float* input, int inputStride, const float* scale, const float* bias, int size, int runs,
                 int centred, float epsilon, Output* output, int outputStride) {
    releaseSuccessor();
    i64 row = blockIdx.x / runs;
    int start = blockIdx.x % runs * size;
    float x[SHARE], factors[SHARE], offsets[SHARE];
    auto index = [&](int j) { return j * THREADS + (int)threadIdx.x; };
    UNROLL for (int j = 0; j < SHARE; j++) {
        factors[j] = index(j) < size ? scale[index(j)] : 0;
        offsets[j] = index(j) < size && bias ? bias[index(j)] : 0;
    }
    awaitInputs();

    float sum = 0;
    UNROLL for (int j = 0; j < SHARE; j++) {
        x[j] = index(j) < size ? input[row * inputStride + start + index(j)] : 0;
        sum += x[j];
    }
    __shared__ float sums[2][32];
    float mean = centred ? sumOverBlock(sum, sums[0]) / size : 0;
    float squares = 0;
    UNROLL for (int j = 0; j < SHARE; j++) {
        x[j] = index(j) < size ? x[j] - mean : 0;
        squares = fmaf(x[j], x[j], squares);
    }
    float inverse = rsqrtf(sumOverBlock(squares, sums[1]) / size + epsilon);

    Output* into = output + row * outputStride;
    UNROLL for (int j = 0; j < SHARE; j++) {
        if (index(j) < size) store(into + start + index(j), fmaf(x[j] * inverse, factors[j], offsets[j]));
    }
    if (start == 0) {
        for (int i = runs * size + threadIdx.x; i < outputStride; i += THREADS) store(into + i, 0.f);
    }
}
