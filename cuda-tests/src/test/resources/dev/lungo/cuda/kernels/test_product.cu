// One warp multiplies 16 rows of BF16 weights by 8 tokens, with k ascending. Rows have `pairs` words.
#include "intrinsics.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    test_product(const u32* weights, const u32* inputs, int pairs, float* outputs) {
    awaitInputs();
    const int group = threadIdx.x / 4, member = threadIdx.x % 4;
    const u32 *upper = weights + group * pairs, *lower = upper + 8 * pairs, *token = inputs + group * pairs;
    float sums[4] = {};
    for (int k = member; k < pairs; k += 8) {
        const u32 a[4] = {upper[k], lower[k], upper[k + 4], lower[k + 4]};
        mmaBfloat(sums, a, token[k], token[k + 4]);
    }
    for (int i = 0; i < 4; i++) outputs[(2 * member + i % 2) * 16 + group + i / 2 * 8] = sums[i];
}
