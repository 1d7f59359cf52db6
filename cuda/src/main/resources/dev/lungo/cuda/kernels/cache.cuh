// Keys, or values, of one layer: [page][head][position][element]. With Q8_0 a head's page ends with its F16 scales.
#pragma once
#include "common.cuh"

enum CacheType { F32, F16, Q8_0 };

constexpr int PAGE = 32;
constexpr int ELEMENT_BYTES = CACHE_TYPE == F32 ? 4 : CACHE_TYPE == F16 ? 2 : 1;
// Runs of 32 elements in a head: one for each lane, and with Q8_0 one scale.
constexpr int RUNS = (HEAD_SIZE + 31) / 32;
constexpr int HEAD_PAGE_BYTES = PAGE * (HEAD_SIZE * ELEMENT_BYTES + (CACHE_TYPE == Q8_0 ? 2 * RUNS : 0));

// One head's part of one page.
struct HeadPage {
    u8* start;

    INLINE HeadPage(u8* cache, int page, int head, int heads)
        : start(cache + ((i64)page * heads + head) * HEAD_PAGE_BYTES) {}

    INLINE u8* element(int slot, int i) const { return start + (slot * HEAD_SIZE + i) * ELEMENT_BYTES; }
    INLINE u16* scale(int slot, int i) const { return (u16*)element(PAGE, 0) + slot * RUNS + i / 32; }

    INLINE float read(int slot, int i) const {
        if (CACHE_TYPE == F32) return *(const float*)element(slot, i);
        if (CACHE_TYPE == F16) return fromHalf(*(const u16*)element(slot, i));
        return *(const signed char*)element(slot, i) * fromHalf(*scale(slot, i));
    }
};

// A sequence's entry in the step.
struct alignas(16) Sequence {
    int firstRow;
    int rowCount;
    int firstPosition;
    int pageTable;
};
