// Copies between a tensor and the packets of a collective, which hold each rank's rows in turn. A block takes part of
// one row. `columns` gives, for each rank along z, the tensor's column for each of a packet's, or -1.
#include "common.cuh"

// With `join`, the rows are the step's tokens, and their packets lie where their shares have them. With `sampledRows`
// too, every rank has a packet for each sampled row, and only the one of the row's share counts.
KERNEL move_rows(float* tensor, int stride, float* packets, int width, const int* columns, const int* join,
                 const int* sampledRows, int shareRows, int rank, int packs) {
    releaseSuccessor();
    awaitInputs();
    int column = blockIdx.y * THREADS + threadIdx.x;
    int own = column < width ? columns[blockIdx.z * width + column] : -1;
    if (own < 0) return;

    i64 row = blockIdx.x, packet = (i64)blockIdx.z * gridDim.x + row;
    if (sampledRows) {
        int joined = join[sampledRows[row]], owner = joined / shareRows;
        if (packs && owner != rank) return;
        if (packs) row = joined % shareRows;
        if (!packs) packet += (i64)owner * gridDim.x;
    } else if (join) {
        packet = join[row];
    }
    float *inTensor = tensor + row * stride + own, *inPacket = packets + packet * width + column;
    *(packs ? inPacket : inTensor) = *(packs ? inTensor : inPacket);
}
