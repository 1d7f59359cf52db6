// Writes some tiles of a matrix as rows of BF16, for cuBLASLt. A warp takes one chunk.
// It does not release its successor early: the library might take these rows for constants, and read before it waits.
#include "weights.cuh"

KERNEL expand(const u8* weights, int firstTile, int chunks, uint4* output) {
    int chunk = blockIdx.y * WARPS + warp();
    Chunk packed;
    if (chunk < chunks) packed.load(weights, firstTile + blockIdx.x, chunk, chunks);
    awaitInputs();
    if (chunk >= chunks) return;

    // Through shared memory, so that the warp writes whole lines.
    __shared__ uint4 staged[WARPS][TILE_ROWS][CHUNK / 8 + 2];
    UNROLL for (int step = 0; step < STEPS; step++) {
        UNROLL for (int row = 0; row < 2; row++) {
            float4 v = packed.values(step, row);
            uint2* line = (uint2*)staged[warp()][laneRow() + 8 * row];
            line[4 * step + laneColumn()] = make_uint2(toBfloats(v.x, v.y), toBfloats(v.z, v.w));
        }
    }
    __syncwarp();
    UNROLL for (int first = 0; first < TILE_ROWS; first += 2) {
        int row = first + lane() / 16;
        output[((i64)(blockIdx.x * TILE_ROWS + row) * chunks + chunk) * 16 + lane() % 16] =
            staged[warp()][row][lane() % 16];
    }
}
