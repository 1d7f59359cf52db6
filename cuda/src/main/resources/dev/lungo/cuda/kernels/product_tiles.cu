// A product with many tokens. Each warp has its own rows, and all share the tokens' inputs through shared memory.
#include "product.cuh"
#include "weights.cuh"

constexpr int TOKENS = 8 * TOKEN_TILES;
// Four tokens' inputs of one step then fall into different banks.
constexpr int TOKEN_BYTES = 2 * CHUNK + 32;
static_assert(SHARED_BYTES == 2 * TOKENS * TOKEN_BYTES, "two stages of inputs");

KERNEL product_tiles(PRODUCT_PARAMETERS(uint4)) {
    releaseSuccessor();
    // Neighbouring blocks read the same weights, which then come from the cache.
    int tokenBlocks = ceilDiv(tokens, TOKENS);
    int firstToken = blockIdx.x % tokenBlocks * TOKENS;
    int ownTile = (blockIdx.x / tokenBlocks * WARPS + warp()) * ROW_TILES;
    // A warp beyond the last row still helps to copy, and computes the first rows in vain.
    bool hasRows = ownTile * TILE_ROWS < rows;
    int firstTile = hasRows ? ownTile : 0;

    auto stage = [&](int chunk) { return dynamicShared() + chunk % 2 * TOKENS * TOKEN_BYTES; };
    auto copyInputs = [&](int chunk) {
        UNROLL for (int first = 0; first < TOKENS; first += THREADS / 16) {
            int token = first + threadIdx.x / 16, vector = threadIdx.x % 16;
            const uint4* source = input + ((i64)min(firstToken + token, tokens - 1) * chunks + chunk) * 16 + vector;
            copyAsync(stage(chunk) + token * TOKEN_BYTES + 16 * vector, source, true);
        }
        commitCopies();
    };

    Chunk current[ROW_TILES], next[ROW_TILES];
    UNROLL for (int r = 0; r < ROW_TILES; r++) next[r].load(weights, firstTile + r, 0, chunks);
    awaitInputs();
    copyInputs(0);

    float sums[ROW_TILES][TOKEN_TILES][4] = {};
    for (int chunk = 0; chunk < chunks; chunk++) {
        UNROLL for (int r = 0; r < ROW_TILES; r++) current[r] = next[r];
        awaitCopies<0>();
        __syncthreads();
        if (chunk + 1 < chunks) {
            copyInputs(chunk + 1);
            UNROLL for (int r = 0; r < ROW_TILES; r++) next[r].load(weights, firstTile + r, chunk + 1, chunks);
        }
        const u8* x = stage(chunk) + laneRow() * TOKEN_BYTES + 8 * laneColumn();
        multiply(sums, current, [&](int t, int step) { return *(const uint2*)(x + 8 * t * TOKEN_BYTES + 32 * step); });
    }

    if (!hasRows) return;
    Results results = {added, addedStride, output, outputStride, tokens};
    UNROLL for (int r = 0; r < ROW_TILES; r++) {
        UNROLL for (int s = 0; s < 4 * TOKEN_TILES; s++) {
            results.putFragment(firstToken + s / 4 * 8, (firstTile + r) * TILE_ROWS, s % 4, sums[r][s / 4][s % 4]);
        }
    }
}
