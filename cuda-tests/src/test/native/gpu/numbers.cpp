// Conversions and packed arithmetic. They are compiled here once, and not into every kernel.
#include <immintrin.h>

#include <cmath>
#include <cstdint>

#include "../kernel/runtime.h"

namespace standin {
namespace {

constexpr uint32_t NAN_16 = 0x7fff;

uint32_t roundToBfloat(float value) {
    uint32_t bits = bitCast<uint32_t>(value);
    return std::isnan(value) ? NAN_16 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

uint32_t roundToHalf(float value) { return std::isnan(value) ? NAN_16 : _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT); }

uint32_t fmaBfloat(float a, float b, float c) {
    float rounded = std::fma(a, b, c);
    uint32_t bits = bitCast<uint32_t>(rounded);
    if ((bits & 0xffff) != 0x8000) return roundToBfloat(rounded);
    // Rounding to float may have made this tie, so what it dropped decides. The sum's own error is Knuth's two-sum.
    double product = double(a) * b, sum = product + c, ofC = sum - product;
    double dropped = (sum - rounded) + ((product - (sum - ofC)) + (c - ofC));
    return dropped == 0 ? roundToBfloat(rounded) : (bits >> 16) + ((dropped > 0) == (rounded > 0));
}

}  // namespace

unsigned toBfloats(float low, float high) { return roundToBfloat(low) | roundToBfloat(high) << 16; }

unsigned toHalves(float low, float high) { return roundToHalf(low) | roundToHalf(high) << 16; }

float fromHalf(unsigned short half) { return _cvtsh_ss(half); }

unsigned fmaBfloats(unsigned a, unsigned b, unsigned c) {
    auto low = [](unsigned pair) { return bitCast<float>(pair << 16); };
    auto high = [](unsigned pair) { return bitCast<float>(pair & 0xffff0000); };
    return fmaBfloat(low(a), low(b), low(c)) | fmaBfloat(high(a), high(b), high(c)) << 16;
}

unsigned permuteBytes(unsigned low, unsigned high, unsigned selector) {
    uint64_t bytes = low | uint64_t(high) << 32;
    auto pick = [&](int place) { return unsigned(bytes >> 8 * (selector >> 4 * place & 7) & 0xff) << 8 * place; };
    return pick(0) | pick(1) | pick(2) | pick(3);
}

}  // namespace standin
