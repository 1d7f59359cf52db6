// What the product kernels share: their parameters, and how a sum becomes an output.
#pragma once
#include "common.cuh"

// Rows are a multiple of 64. `added` is null, a residual, or with a stride of 0 a bias.
#define PRODUCT_PARAMETERS(Input)                                                                                 \
    const u8 *weights, int rows, int chunks, const Input *input, int tokens, const float *added, int addedStride, \
        float *output, int outputStride

struct Results {
    const float* added;
    int addedStride;
    float* output;
    int outputStride;
    int tokens;

    INLINE void put(int token, int row, float sum) const {
        if (token < tokens)
            output[(i64)token * outputStride + row] = added ? sum + added[(i64)token * addedStride + row] : sum;
    }

    // Element i of this lane's part of a matrix instruction's result.
    INLINE void putFragment(int firstToken, int firstRow, int i, float sum) const {
        put(firstToken + 2 * laneColumn() + i % 2, firstRow + laneRow() + i / 2 * 8, sum);
    }
};
