// Attention with matrix instructions, for prompts and decoding alike. The query heads that share a KV head are rows of
// one matrix, token by token. A block takes BLOCK_ROWS of a sequence's rows and meets the keys in tiles of KEYS
// absolute positions. A tile that a row cannot see leaves it unchanged, so its bits do not depend on the other rows.
// With more than one block along y they share out the keys, and attend_merge joins their partial results.
#include "attention.cuh"

constexpr int WARP_ROWS = 16 * ROW_TILES;
constexpr int BLOCK_ROWS = WARPS * WARP_ROWS;
// Eight rows then fall into different banks.
constexpr int ROW_BYTES = 2 * HEAD_SIZE + 16;
constexpr int ROW_VECTORS = HEAD_SIZE / 8;
static_assert(SHARED_BYTES == (BLOCK_ROWS + 2 * KEYS) * ROW_BYTES, "queries, keys and values");

// The rows of one block, and what they can see.
struct Rows {
    Sequence sequence;
    int group;
    int first;
    int count;

    INLINE int token(int row) const { return (first + min(row, count - 1)) / group; }
    // The last that it sees.
    INLINE int position(int row) const {
        return sequence.firstPosition + (LOOKS_AHEAD ? sequence.rowCount - 1 : token(row));
    }
    INLINE i64 stepRow(int row) const { return sequence.firstRow + token(row); }
    INLINE int head(int row, int kvHead) const { return kvHead * group + (first + row) % group; }
};

// The count is 0 for the blocks that are left over. A sequence's last rows, which see the most, come first.
INLINE Rows findRows(const Sequence* sequences, int sequenceCount, int group, int block) {
    for (int i = 0; i < sequenceCount; i++) {
        Sequence sequence = sequences[i];
        int rows = sequence.rowCount * group, blocks = ceilDiv(rows, BLOCK_ROWS);
        if (block < blocks) {
            int first = (blocks - 1 - block) * BLOCK_ROWS;
            return {sequence, group, first, min(BLOCK_ROWS, rows - first)};
        }
        block -= blocks;
    }
    return {};
}

INLINE u32 widenPair(u32 bytes, float scale) {
    return toHalves((signed char)bytes * scale, (signed char)(bytes >> 8) * scale);
}

// Starts to bring a tile into shared memory as F16. Slots after `last` may hold NaN, and become zeros.
INLINE void copyTile(u8* into, u8* cache, const int* pageTable, int kvHead, int kvHeads, int tile, int last) {
    UNROLL for (int p = 0; p < KEYS / PAGE; p++) {
        int start = tile * KEYS + p * PAGE;
        HeadPage page(cache, pageTable[min(start, last) / PAGE], kvHead, kvHeads);
        UNROLL for (int first = 0; first < PAGE * ROW_VECTORS; first += THREADS) {
            int vector = first + threadIdx.x;
            if (PAGE * ROW_VECTORS % THREADS != 0 && vector >= PAGE * ROW_VECTORS) break;
            int slot = vector / ROW_VECTORS, i = vector % ROW_VECTORS * 8;
            u8* target = into + (p * PAGE + slot) * ROW_BYTES + 2 * i;
            if (CACHE_TYPE == F16) {
                copyAsync(target, page.element(slot, i), start + slot <= last);
            } else {
                uint2 bytes = *(const uint2*)page.element(slot, i);
                float scale = start + slot <= last ? fromHalf(*page.scale(slot, i)) : 0;
                *(uint4*)target = make_uint4(widenPair(bytes.x, scale), widenPair(bytes.x >> 16, scale),
                                             widenPair(bytes.y, scale), widenPair(bytes.y >> 16, scale));
            }
        }
    }
    commitCopies();
}

// A warp's rows on their way through the keys. Index h is the lane's upper or lower row.
struct Softmax {
    float scores[ROW_TILES][KEYS / 8][4];
    float mixed[ROW_TILES][HEAD_SIZE / 8][4] = {};
    float highest[ROW_TILES][2];
    // Over this lane's keys only.
    float total[ROW_TILES][2] = {};

    INLINE Softmax() { UNROLL for (int r = 0; r < ROW_TILES; r++) highest[r][0] = highest[r][1] = minusInfinity(); }

    INLINE void score(const u8* queries, const u8* keys) {
        UNROLL for (int i = 0; i < ROW_TILES * KEYS / 2; i++) scores[i / (KEYS / 2)][i / 4 % (KEYS / 8)][i % 4] = 0;
        queries += lane() % 16 * ROW_BYTES + lane() / 16 * 16;
        keys += (lane() % 8 + lane() / 16 * 8) * ROW_BYTES + lane() / 8 % 2 * 16;
        UNROLL for (int step = 0; step < HEAD_SIZE / 16; step++) {
            u32 q[ROW_TILES][4];
            UNROLL for (int r = 0; r < ROW_TILES; r++) loadMatrices(q[r], queries + 16 * r * ROW_BYTES + 32 * step);
            UNROLL for (int n = 0; n < KEYS / 8; n += 2) {
                u32 k[4];
                loadMatrices(k, keys + 8 * n * ROW_BYTES + 32 * step);
                UNROLL for (int r = 0; r < ROW_TILES; r++) {
                    mmaHalf(scores[r][n], q[r], k[0], k[1]);
                    mmaHalf(scores[r][n + 1], q[r], k[2], k[3]);
                }
            }
        }
    }

    // For a row that sees `count` keys, the last of which lies `own` after the tile's first.
    INLINE void mask(int r, int h, int own, int count) {
        UNROLL for (int i = 0; i < KEYS / 4; i++) {
            int distance = own - (i / 2 * 8 + 2 * laneColumn() + i % 2);
            if ((u32)distance >= (u32)count) scores[r][i / 2][2 * h + i % 2] = minusInfinity();
        }
    }

    // Turns a row's scores into weights.
    INLINE void weigh(int r, int h) {
        float before = highest[r][h], peak = before;
        UNROLL for (int i = 0; i < KEYS / 4; i++) peak = fmaxf(peak, scores[r][i / 2][2 * h + i % 2]);
        highest[r][h] = maxOverLanes<4>(peak);
        float base = baseOf(highest[r][h]), shrink = fastExp2(before - base);
        total[r][h] *= shrink;
        UNROLL for (int i = 0; i < KEYS / 4; i++) {
            float& score = scores[r][i / 2][2 * h + i % 2];
            score = fastExp2(score - base);
            total[r][h] += score;
        }
        UNROLL for (int i = 0; i < HEAD_SIZE / 4; i++) mixed[r][i / 2][2 * h + i % 2] *= shrink;
    }

    INLINE void mix(const u8* values) {
        values += lane() % 16 * ROW_BYTES + lane() / 16 * 16;
        UNROLL for (int step = 0; step < KEYS / 16; step++) {
            u32 weights[ROW_TILES][4];
            UNROLL for (int i = 0; i < 4 * ROW_TILES; i++) {
                const float* four = scores[i / 4][2 * step + i % 4 / 2];
                weights[i / 4][i % 4] = toHalves(four[i % 2 * 2], four[i % 2 * 2 + 1]);
            }
            UNROLL for (int n = 0; n < HEAD_SIZE / 8; n += 2) {
                u32 v[4];
                loadMatricesTransposed(v, values + 16 * step * ROW_BYTES + 16 * n);
                UNROLL for (int r = 0; r < ROW_TILES; r++) {
                    mmaHalf(mixed[r][n], weights[r], v[0], v[1]);
                    mmaHalf(mixed[r][n + 1], weights[r], v[2], v[3]);
                }
            }
        }
    }
};

KERNEL attend_tiles(ATTENTION_PARAMETERS, Partial* partials) {
    releaseSuccessor();
    int kvHead = blockIdx.x % kvHeads;
    Rows rows = findRows(sequences, sequenceCount, group, blockIdx.x / kvHeads);
    if (rows.count == 0) {
        awaitInputs();
        return;
    }
    int last = lastSeen(rows.position(rows.count - 1));
    // Every row sees the keys between these.
    int firstCommon = firstSeen(rows.position(rows.count - 1), window), lastCommon = lastSeen(rows.position(0));
    int firstTile = firstSeen(rows.position(0), window) / KEYS, endTile = (last + KEYS) / KEYS;
    int share = ceilDiv(endTile - firstTile, gridDim.y);
    firstTile += blockIdx.y * share;
    endTile = min(endTile, firstTile + share);
    const int* pageTable = pageTables + rows.sequence.pageTable;
    prefetchLine(pageTable + min(firstTile * KEYS, last) / PAGE);
    awaitInputs();

    u8* queryTile = dynamicShared();
    u8* keyTile = queryTile + BLOCK_ROWS * ROW_BYTES;
    u8* valueTile = keyTile + KEYS * ROW_BYTES;
    if (firstTile < endTile) {
        copyTile(keyTile, keys, pageTable, kvHead, kvHeads, firstTile, last);
        copyTile(valueTile, values, pageTable, kvHead, kvHeads, firstTile, last);
        int busyRows = ceilDiv(rows.count, WARP_ROWS) * WARP_ROWS;
        _Pragma("unroll 4") for (int i = threadIdx.x; i < busyRows * (HEAD_SIZE / 4); i += THREADS) {
            int row = i / (HEAD_SIZE / 4), column = i % (HEAD_SIZE / 4) * 4;
            float4 q = *(const float4*)(queries + rows.stepRow(row) * queryStride + rows.head(row, kvHead) * HEAD_SIZE +
                                        column);
            *(uint2*)(queryTile + row * ROW_BYTES + 2 * column) =
                make_uint2(toHalves(q.x * scale, q.y * scale), toHalves(q.z * scale, q.w * scale));
        }
    }

    // The next keys arrive while this tile's values are in use, and the other way round.
    int ownRow = warp() * WARP_ROWS + laneRow();
    bool busy = warp() * WARP_ROWS < rows.count;
    Softmax softmax;
    for (int tile = firstTile; tile < endTile; tile++) {
        awaitCopies<0>();
        __syncthreads();
        if (tile > firstTile) copyTile(valueTile, values, pageTable, kvHead, kvHeads, tile, last);
        if (busy) softmax.score(queryTile + warp() * WARP_ROWS * ROW_BYTES, keyTile);
        awaitCopies<0>();
        __syncthreads();
        if (tile + 1 < endTile) copyTile(keyTile, keys, pageTable, kvHead, kvHeads, tile + 1, last);
        if (!busy) continue;

        int start = tile * KEYS;
        if (start + KEYS - 1 > lastCommon || start < firstCommon) {
            UNROLL for (int i = 0; i < 2 * ROW_TILES; i++) {
                int position = rows.position(ownRow + 8 * i), own = lastSeen(position);
                softmax.mask(i / 2, i % 2, own - start, own + 1 - firstSeen(position, window));
            }
        }
        UNROLL for (int i = 0; i < 2 * ROW_TILES; i++) softmax.weigh(i / 2, i % 2);
        softmax.mix(valueTile);
    }

    UNROLL for (int i = 0; i < 2 * ROW_TILES; i++) {
        int r = i / 2, h = i % 2, row = ownRow + 8 * i;
        float total = sumOverLanes<4>(softmax.total[r][h]);
        if (row >= rows.count) continue;
        if (gridDim.y == 1) {
            Output* into =
                output + rows.stepRow(row) * outputStride + rows.head(row, kvHead) * HEAD_SIZE + 2 * laneColumn();
            if (laneColumn() == 0)
                storeLogTotal(output + rows.stepRow(row) * outputStride, kvHeads * group, rows.head(row, kvHead),
                              softmax.highest[r][h], total);
            float inverse = 1 / divisorOf(total);
            UNROLL for (int n = 0; n < HEAD_SIZE / 8; n++) {
                store(into + 8 * n, softmax.mixed[r][n][2 * h] * inverse, softmax.mixed[r][n][2 * h + 1] * inverse);
            }
        } else {
            Partial& partial =
                partials[(rows.stepRow(row) * kvHeads * group + rows.head(row, kvHead)) * gridDim.y + blockIdx.y];
            UNROLL for (int n = 0; n < HEAD_SIZE / 8; n++) {
                *(float2*)&partial.mixed[8 * n + 2 * laneColumn()] =
                    make_float2(softmax.mixed[r][n][2 * h], softmax.mixed[r][n][2 * h + 1]);
            }
            if (laneColumn() == 0) *(float2*)&partial.highest = make_float2(softmax.highest[r][h], total);
        }
    }
}
