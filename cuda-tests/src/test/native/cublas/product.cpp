#include "product.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "../kernel/runtime.h"

namespace standin {
namespace {

// Rows that are summed side by side, which the compiler turns into vectors.
constexpr size_t PANEL = 16;

float element(const Product& product, const void* matrix, size_t index) {
    return product.bfloat ? bitCast<float>(uint32_t(static_cast<const uint16_t*>(matrix)[index]) << 16)
                          : static_cast<const float*>(matrix)[index];
}

// Hands `take` each output's sum over [from, to), rounded to float after every `step` products.
template <class Take>
void sumRange(const Product& product, size_t from, size_t to, size_t step, Take take) {
    std::vector<double> panel(PANEL * product.k);
    for (size_t top = 0; top < product.m; top += PANEL) {
        size_t rows = std::min(PANEL, product.m - top);
        for (size_t row = 0; row < rows; row++) {
            for (size_t k = from; k < to; k++)
                panel[k * PANEL + row] = element(product, product.a, (top + row) * product.strideA + k);
        }
        for (size_t column = 0; column < product.n; column++) {
            double sums[PANEL] = {};
            for (size_t first = from; first < to; first += step) {
                for (size_t k = first; k < std::min(to, first + step); k++) {
                    double input = element(product, product.b, column * product.strideB + k);
                    for (size_t row = 0; row < PANEL; row++) sums[row] += panel[k * PANEL + row] * input;
                }
                for (double& sum : sums) sum = float(sum);
            }
            for (size_t row = 0; row < rows; row++) take(top + row, column, float(sums[row]));
        }
    }
}

void finish(const Product& product, size_t row, size_t column, float sum) {
    sum *= product.alpha;
    if (product.beta != 0) sum += product.beta * product.c[column * product.strideC + row];
    if (product.bias != nullptr) sum += product.bias[row];
    product.d[column * product.strideD + row] = sum;
}

}  // namespace

void multiplyUnsplit(const Product& product) {
    sumRange(product, 0, product.k, product.bfloat ? 16 : 1,
             [&](size_t row, size_t column, float sum) { finish(product, row, column, sum); });
}

void multiplySplit(const Product& product, float* workspace) {
    auto partsOf = [&](size_t row, size_t column) { return workspace + (column * product.m + row) * SPLITS; };
    for (int part = 0; part < SPLITS; part++) {
        sumRange(product, product.k * part / SPLITS, product.k * (part + 1) / SPLITS, 1,
                 [&](size_t row, size_t column, float sum) { partsOf(row, column)[part] = sum; });
    }
    for (size_t column = 0; column < product.n; column++) {
        for (size_t row = 0; row < product.m; row++) {
            float sum = 0;
            for (int part = 0; part < SPLITS; part++) sum += partsOf(row, column)[part];
            finish(product, row, column, sum);
        }
    }
}

}  // namespace standin
