// values[i] += step * factor + offset, over a grid of three dimensions.
#include "intrinsics.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 2) test_add(int step, int* values, float factor, i64 offset) {
    awaitInputs();
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    values[block * blockDim.x + threadIdx.x] += (int)(step * factor) + (int)(offset >> 32);
}
