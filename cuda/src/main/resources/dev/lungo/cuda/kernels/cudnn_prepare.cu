// Lays out a step of one sequence for cuDNN. Along x, the first blocks each take a row of queries, the next a head of
// the last page of keys or of values, and the last one the page table and the lengths. Blocks along y share the work
// out.
#include "cache.cuh"

static_assert(CACHE_TYPE == F16, "cuDNN reads the pages where they lie");

INLINE u32 zeroUnlessFinite(u32 half) { return (half & 0x7c00) == 0x7c00 ? 0 : half; }

// cuDNN may multiply the slots after the last token by zero, and they hold whatever the page's last owner left. Only
// NaN and infinity are replaced, so no number that anything could use is ever changed.
INLINE void cleanSlots(HeadPage page, int firstUnused, int thread, int threads) {
    u32* pairs = (u32*)page.element(0, 0);
    for (int i = firstUnused * HEAD_SIZE / 2 + thread; i < PAGE * HEAD_SIZE / 2; i += threads) {
        u32 pair = pairs[i], clean = zeroUnlessFinite(pair & 0xffff) | zeroUnlessFinite(pair >> 16) << 16;
        if (clean != pair) pairs[i] = clean;
    }
}

// It does not release its successor early: that is the library's kernel, which might read before it waits.
KERNEL cudnn_prepare(const Sequence* sequences, const int* pageTables, const float* queries, int queryStride, int width,
                     u8* keys, u8* values, int kvHeads, u16* halves, int* table, int tableSize, int* queryCount,
                     int* keyCount) {
    Sequence sequence = sequences[0];
    const int* pages = pageTables + sequence.pageTable;
    int last = sequence.firstPosition + sequence.rowCount - 1;
    int thread = blockIdx.y * THREADS + threadIdx.x, threads = gridDim.y * THREADS;
    int row = blockIdx.x, head = row - ((int)gridDim.x - 2 * kvHeads - 1);
    awaitInputs();

    if (head < 0) {
        if (4 * thread >= width) return;
        float4 q = make_float4(0, 0, 0, 0);
        if (row < sequence.rowCount)
            q = *(const float4*)(queries + (i64)(sequence.firstRow + row) * queryStride + 4 * thread);
        *(uint2*)(halves + (i64)row * width + 4 * thread) = make_uint2(toHalves(q.x, q.y), toHalves(q.z, q.w));
    } else if (head < 2 * kvHeads) {
        cleanSlots(HeadPage(head < kvHeads ? keys : values, pages[last / PAGE], head % kvHeads, kvHeads),
                   last % PAGE + 1, thread, threads);
    } else {
        // A tile of keys spans several pages. Those beyond the length repeat the last, which is known to be clean.
        for (int i = thread; i < tableSize; i += threads) table[i] = pages[min(i, last / PAGE)];
        if (thread == 0) {
            *queryCount = sequence.rowCount;
            *keyCount = last + 1;
        }
    }
}
