// Joins the ranks' attention over their own pages. A part has its heads, and then the logarithm of each one's total. A
// block takes one head of one token.
#include "common.cuh"

KERNEL join_attention(const float* input, int inputStride, int parts, int headSize, float* output, int outputStride) {
    releaseSuccessor();
    awaitInputs();
    int head = blockIdx.y, partWidth = gridDim.y * (headSize + 1);
    const float* row = input + (i64)blockIdx.x * inputStride;
    const float* logTotals = row + gridDim.y * headSize + head;
    float highest = minusInfinity();
    for (int part = 0; part < parts; part++) highest = fmaxf(highest, logTotals[part * partWidth]);

    for (int i = head * headSize + threadIdx.x; i < (head + 1) * headSize; i += THREADS) {
        float total = 0, sum = 0;
        for (int part = 0; part < parts; part++) {
            float weight = expf(logTotals[part * partWidth] - highest);
            total += weight;
            sum = fmaf(weight, row[part * partWidth + i], sum);
        }
        output[(i64)blockIdx.x * outputStride + i] = sum / total;
    }
}
