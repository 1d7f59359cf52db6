// For each sampled row, the mean or the first of its text's rows. A thread takes one column, and adds in the rows'
// order.
#include "common.cuh"

KERNEL pool(const float* input, int inputStride, const int* sampledRows, const int* positions, int width, int mean,
            float* output, int outputStride) {
    releaseSuccessor();
    int last = sampledRows[blockIdx.x], first = max(0, last - positions[last]);
    int column = blockIdx.y * THREADS + threadIdx.x, count = mean ? last - first + 1 : 1;
    awaitInputs();
    if (column >= width) return;

    float sum = 0;
    for (i64 row = first; row < first + count; row++) sum += input[row * inputStride + column];
    output[(i64)blockIdx.x * outputStride + column] = sum / count;
}
