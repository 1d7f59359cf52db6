// The table that rotation.cuh reads, one token in each block.
#include "common.cuh"

KERNEL rotary_table(const int* positions, const float* frequencies, int pairs, int neighbours, float magnitude,
                    float* output, int outputStride) {
    releaseSuccessor();
    awaitInputs();
    float* cosines = output + (i64)blockIdx.x * outputStride;
    float* sines = cosines + 2 * pairs;
    for (int pair = threadIdx.x; pair < pairs; pair += THREADS) {
        float sine, cosine;
        // The angle is rounded to a float, as it was in training.
        sincosf(positions[blockIdx.x] * frequencies[pair], &sine, &cosine);
        int first = neighbours ? 2 * pair : pair;
        int second = neighbours ? first + 1 : first + pairs;
        cosines[first] = cosines[second] = cosine * magnitude;
        sines[first] = -sine * magnitude;
        sines[second] = sine * magnitude;
    }
}
