// Gives each token the row of a matrix that its index names. A warp takes one chunk of one token. A shard
// has the rows from `firstRow` on, and gives zeros for the others.
#include "weights.cuh"

KERNEL lookup(const u8* weights, int chunks, const int* indices, int firstRow, int lastRow, int isShard,
              float4* output) {
    releaseSuccessor();
    awaitInputs();
    int chunk = blockIdx.y * WARPS + warp();
    if (chunk >= chunks) return;
    int wanted = indices[blockIdx.x] - firstRow, row = min(wanted, lastRow);
    float4* into = output + ((i64)blockIdx.x * chunks + chunk) * (CHUNK / 4);
    if (isShard && (wanted < 0 || wanted > lastRow)) {
        into[lane()] = make_float4(0, 0, 0, 0);
    } else if (WEIGHT_SINGLE) {
        into[lane()] = ((const float4*)weights)[((i64)row * chunks + chunk) * (CHUNK / 4) + lane()];
    } else if (laneRow() == row % 8) {
        Chunk packed;
        packed.load(weights, row / TILE_ROWS, chunk, chunks);
        UNROLL for (int step = 0; step < STEPS; step++) {
            into[4 * step + laneColumn()] = row % TILE_ROWS < 8 ? packed.values(step, 0) : packed.values(step, 1);
        }
    }
}
