// Attention in F32 for any size of head and type of cache. A warp takes one query head of one token, a page at a time.
#include "attention.cuh"

KERNEL attend_plain(ATTENTION_PARAMETERS) {
    releaseSuccessor();
    int row = blockIdx.x, head = blockIdx.y * WARPS + warp();
    int index = 0;
    while (index + 1 < sequenceCount && sequences[index + 1].firstRow <= row) index++;
    Sequence sequence = sequences[index];
    int position = sequence.firstPosition + (LOOKS_AHEAD ? sequence.rowCount - 1 : row - sequence.firstRow);
    int first = firstSeen(position, window), last = lastSeen(position);
    awaitInputs();
    if (head >= kvHeads * group) return;

    const float* query = queries + (i64)row * queryStride + head * HEAD_SIZE;
    float highest = minusInfinity(), total = 0, mixed[RUNS] = {};
    for (int start = first / PAGE * PAGE; start <= last; start += PAGE) {
        int page = pageTables[sequence.pageTable + start / PAGE];
        int firstSlot = max(0, first - start), lastSlot = min(PAGE - 1, last - start);
        float score = minusInfinity();
        if (lane() >= firstSlot && lane() <= lastSlot) {
            HeadPage keyPage(keys, page, head / group, kvHeads);
            score = 0;
            for (int i = 0; i < HEAD_SIZE; i++) score = fmaf(query[i], keyPage.read(lane(), i), score);
            score *= scale;
        }
        float before = highest;
        highest = fmaxf(highest, maxOverLanes(score));
        float shrink = fastExp2(before - baseOf(highest));
        float weight = fastExp2(score - baseOf(highest));
        total = fmaf(total, shrink, sumOverLanes(weight));
        UNROLL for (int run = 0; run < RUNS; run++) mixed[run] *= shrink;

        HeadPage valuePage(values, page, head / group, kvHeads);
        for (int slot = firstSlot; slot <= lastSlot; slot++) {
            float share = __shfl_sync(ALL_LANES, weight, slot);
            UNROLL for (int run = 0; run < RUNS; run++) {
                int i = 32 * run + lane();
                if (i < HEAD_SIZE) mixed[run] = fmaf(share, valuePage.read(slot, i), mixed[run]);
            }
        }
    }
    UNROLL for (int run = 0; run < RUNS; run++) {
        int i = 32 * run + lane();
        if (i < HEAD_SIZE)
            store(output + (i64)row * outputStride + head * HEAD_SIZE + i, mixed[run] / divisorOf(total));
    }
    if (lane() == 0) storeLogTotal(output + (i64)row * outputStride, kvHeads * group, head, highest, total);
}
