// Joins at most 32 partial results of attend_tiles. A block takes one head of one token, and a thread one element.
#include "attention.cuh"

KERNEL attend_merge(const Partial* partials, int shares, Output* output, int outputStride) {
    releaseSuccessor();
    awaitInputs();
    partials += ((i64)blockIdx.x * gridDim.y + blockIdx.y) * shares;
    int i = min((int)threadIdx.x, HEAD_SIZE - 1);
    // All loads go out together: at one token this kernel is nothing but their latency.
    float mixed[32];
    UNROLL for (int s = 0; s < 32; s++) mixed[s] = s < shares ? partials[s].mixed[i] : 0;
    float2 own = lane() < shares ? *(const float2*)&partials[lane()].highest : make_float2(minusInfinity(), 0);

    float highest = maxOverLanes(own.x), weight = fastExp2(own.x - baseOf(highest));
    float total = sumOverLanes(weight * own.y), sum = 0;
    UNROLL for (int s = 0; s < 32; s++) sum = fmaf(__shfl_sync(ALL_LANES, weight, s), mixed[s], sum);
    output += (i64)blockIdx.x * outputStride;
    if (threadIdx.x < HEAD_SIZE) store(output + blockIdx.y * HEAD_SIZE + i, sum / divisorOf(total));
    if (threadIdx.x == 0) storeLogTotal(output, gridDim.y, blockIdx.y, highest, total);
}
