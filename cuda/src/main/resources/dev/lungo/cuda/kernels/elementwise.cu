// The ops that need no sum over a row. A thread makes four elements.
#include "output.cuh"
#include "rotation.cuh"

enum Formula { COPY, ADD, MULTIPLY, ACTIVATE, GATE, ROTATE, SCALE, GELU, SOFT_CAP };

// By formula 7.1.26 of Abramowitz and Stegun, as on the CPU.
INLINE float gelu(float x) {
    float size = fabsf(x), t = 1 / fmaf(size, 0.2316418883f, 1);
    float series =
        fmaf(fmaf(fmaf(fmaf(1.061405429f, t, -1.453152027f), t, 1.421413741f), t, -0.284496736f), t, 0.254829592f);
    return fmaf(-0.5f * series * t * size, expf(-0.5f * size * size), x < 0 ? 0 : x);
}

// `picked` is null, or names the input's row for each of the output's. An activation is x times the logistic function
// of linear * x + cubic * x^3. `linear` is also the factor of a scaling, and the cap of a soft cap.
KERNEL elementwise(const float* first, int firstStride, const float* second, int secondStride, const int* picked,
                   int width, float linear, float cubic, int headSize, int rotated, int neighbours, Output* output,
                   int outputStride) {
    releaseSuccessor();
    int blocksInRow = ceilDiv(outputStride, 4 * THREADS);
    i64 row = blockIdx.x / blocksInRow;
    int column = 4 * (blockIdx.x % blocksInRow * THREADS + threadIdx.x);
    const float* xs = first + (picked ? picked[row] : row) * firstStride;
    const float* ys = second + row * secondStride;
    awaitInputs();
    if (column >= outputStride) return;

    auto element = [&](float x, float y, int i) {
        if (i >= width) return 0.f;
        if (FORMULA == ROTATE) {
            return Rotation{ys, rotated, neighbours}.apply([&](int j) { return xs[i - i % headSize + j]; },
                                                           i % headSize);
        }
        if (FORMULA == SCALE) return x * linear;
        if (FORMULA == GELU) return gelu(x);
        if (FORMULA == SOFT_CAP) return 2 * linear / (1 + expf(-2 * x / linear)) - linear;
        if (FORMULA == ACTIVATE || FORMULA == GATE) x = x / (1 + expf(-x * fmaf(cubic * x, x, linear)));
        return FORMULA == ADD ? x + y : FORMULA == MULTIPLY || FORMULA == GATE ? x * y : x;
    };
    float4 x = make_float4(0, 0, 0, 0), y = x;
    if (column < width) {
        x = *(const float4*)(xs + column);
        if (FORMULA == ADD || FORMULA == MULTIPLY || FORMULA == GATE) y = *(const float4*)(ys + column);
    }
    store(output + row * outputStride + column,
          make_float4(element(x.x, y.x, column), element(x.y, y.y, column + 1), element(x.z, y.z, column + 2),
                      element(x.w, y.w, column + 3)));
}
