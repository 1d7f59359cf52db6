// A warp's view of a chunk of weights: 16 rows of 128 inputs, in 8 steps of 16 inputs. In each step a lane holds four
// consecutive inputs of the rows laneRow() and laneRow() + 8, as the pairs {upper 0-1, lower 0-1, upper 2-3, lower
// 2-3}. That is a matrix instruction's first operand, provided that the second holds the same four inputs.
#pragma once
#include "common.cuh"

constexpr int TILE_ROWS = 16;
constexpr int STEPS = CHUNK / 16;

#if QUANTIZED
#include "weights_quantized.cuh"
#else
#include "weights_float.cuh"
#endif
