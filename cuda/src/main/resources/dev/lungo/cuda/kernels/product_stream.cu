// A product with few tokens, which the weights' bandwidth bounds. A block takes ROW_TILES tiles of rows, and its warps
// take turns over the chunks. With one warp each sum has the same order as in product_tiles.
#include "product.cuh"
#include "weights.cuh"

KERNEL product_stream(PRODUCT_PARAMETERS(uint2)) {
    releaseSuccessor();
    int firstTile = blockIdx.x * ROW_TILES;
    int firstToken = blockIdx.y * 8 * TOKEN_TILES;

    // DEPTH chunks are always in flight, the first of them while the kernel before is still running.
    Chunk ahead[DEPTH][ROW_TILES];
    auto request = [&](Chunk(&into)[ROW_TILES], int chunk) {
        if (chunk < chunks) {
            UNROLL for (int r = 0; r < ROW_TILES; r++) into[r].load(weights, firstTile + r, chunk, chunks);
        }
    };
    UNROLL for (int d = 0; d < DEPTH; d++) request(ahead[d], warp() + d * WARPS);
#if QUANTIZED
    int further = min(PREFETCH_BYTES, (chunks - DEPTH * WARPS) * Chunk::BYTES);
    if (further > 0 && threadIdx.x < ROW_TILES) {
        prefetchRange(weights + ((i64)(firstTile + threadIdx.x) * chunks + DEPTH * WARPS) * Chunk::BYTES, further);
    }
#endif

    // Lanes beyond the last token repeat it, and their results are dropped.
    const uint2* x[TOKEN_TILES];
    UNROLL for (int t = 0; t < TOKEN_TILES; t++) {
        x[t] = input + (i64)min(firstToken + 8 * t + laneRow(), tokens - 1) * chunks * (CHUNK / 4) + laneColumn();
    }
    awaitInputs();
    // Otherwise each of the first chunks would wait in turn for its inputs, which fill two lines.
    int early = warp() + (1 + laneColumn()) * WARPS;
    if (early < chunks) {
        prefetchLine(x[0] + early * (CHUNK / 4));
        prefetchLine(x[0] + early * (CHUNK / 4) + 16);
    }

    float sums[ROW_TILES][TOKEN_TILES][4] = {};
    for (int first = warp(); first < chunks; first += DEPTH * WARPS) {
        UNROLL for (int d = 0; d < DEPTH; d++) {
            int chunk = first + d * WARPS;
            if (chunk >= chunks) break;
            multiply(sums, ahead[d], [&](int t, int step) { return x[t][chunk * (CHUNK / 4) + 4 * step]; });
            request(ahead[d], chunk + DEPTH * WARPS);
        }
    }

    constexpr int SUMS = ROW_TILES * TOKEN_TILES * 4;
    __shared__ float partial[SUMS][WARPS][32];
    UNROLL for (int s = 0; s < SUMS; s++) partial[s][warp()][lane()] =
        sums[s / 4 / TOKEN_TILES][s / 4 % TOKEN_TILES][s % 4];
    __syncthreads();
    Results results = {added, addedStride, output, outputStride, tokens};
    for (int s = warp(); s < SUMS; s += WARPS) {
        float sum = partial[s][0][lane()];
        UNROLL for (int w = 1; w < WARPS; w++) sum += partial[s][w][lane()];
        results.putFragment(firstToken + s / 4 % TOKEN_TILES * 8, (firstTile + s / 4 / TOKEN_TILES) * TILE_ROWS, s % 4,
                            sum);
    }
}
