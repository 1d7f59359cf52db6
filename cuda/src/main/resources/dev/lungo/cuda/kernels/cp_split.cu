// CpSplit for one segment. A thread takes one of its tokens, and one of its slots in this rank's share.
#include "common.cuh"

KERNEL cp_split(const int* ids, int length, int slots, int chunkTokens, int offset, int shareRows, int ranks, int rank,
                int* ownIds, int* rowCount, int* join) {
    releaseSuccessor();
    awaitInputs();
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i == 0) *rowCount = shareRows;
    if (i < length) {
        int chunk = i / chunkTokens;
        bool early = chunk < ranks;
        join[i] =
            (early ? chunk : 2 * ranks - 1 - chunk) * shareRows + offset + i % chunkTokens + (early ? 0 : chunkTokens);
    }
    if (i < slots) {
        int token = (i < chunkTokens ? rank : 2 * ranks - 1 - rank) * chunkTokens + i % chunkTokens;
        ownIds[offset + i] = token < length ? ids[token] : 0;
    }
}
