#pragma once

#include <cstddef>
#include <cstdint>

namespace standin {

// d = alpha * transposed(a) * b + beta * c + bias, column-major: a is k x m, b is k x n, and c and d are m x n.
struct Product {
    bool bfloat;
    size_t m, n, k;
    const void* a;
    const void* b;
    const float* c;
    const float* bias;
    float* d;
    size_t strideA, strideB, strideC, strideD;
    float alpha, beta;
};

constexpr int SPLITS = 2;

// BF16 in ascending steps of 16, each summed in double and rounded once, as the stand-in's mma does. F32 one by one.
void multiplyUnsplit(const Product& product);

// Sums each part of k in float, into a workspace of SPLITS * m * n floats.
void multiplySplit(const Product& product, float* workspace);

}  // namespace standin
