// Converts cuDNN's rows of F16 to the output's type. Blocks along x take a row each, and a thread four elements.
#include "output.cuh"

KERNEL cudnn_finish(const u16* halves, int width, Output* output, int outputStride) {
    releaseSuccessor();
    awaitInputs();
    i64 row = blockIdx.x;
    int column = 4 * (blockIdx.y * THREADS + threadIdx.x);
    if (column >= width) return;
    uint2 four = *(const uint2*)(halves + row * width + column);
    store(output + row * outputStride + column,
          make_float4(lowHalf(four.x), highHalf(four.x), lowHalf(four.y), highHalf(four.y)));
}
