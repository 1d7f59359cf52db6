// Allocations, copies and fills.
#include <cstring>

#include "driver.h"

namespace standin {
namespace {

// Checks again when the work runs, by when its memory may have been freed.
void enqueueChecked(void* stream, const Work& check, const Work& work, const Job& job) {
    check();
    enqueue(
        stream,
        [=] {
            check();
            work();
        },
        job);
}

void enqueueCopy(void* stream, void* to, const void* from, size_t bytes, bool upload) {
    enqueueChecked(
        stream,
        [=] {
            requireDeviceRange(upload ? to : from, bytes, upload ? "the destination" : "the source");
            requirePinnedRange(upload ? from : to, bytes, upload ? "the source" : "the destination");
        },
        [=] { memcpy(to, from, bytes); }, {upload ? Job::UPLOAD : Job::DOWNLOAD, bytes});
}

int freeMemory(const char* function, void* start, bool pinned) {
    return releasingCall(function, [&] {
        currentDevice();
        forbidDuringCapture("freeing memory");
        release(start, pinned);
    });
}

}  // namespace

extern "C" {

int cuMemGetInfo_v2(size_t* free, size_t* total) {
    return driverCall(__func__, [&] {
        *free = freeBytes(currentDevice());
        *total = totalBytes();
    });
}

int cuMemAlloc(void*, unsigned) {
    return driverCall(__func__, [] { refuse(Status::INVALID_CONTEXT, "the header's macro means cuMemAlloc_v2"); });
}

int cuMemAlloc_v2(void** start, size_t bytes) {
    return driverCall(__func__, [&] {
        forbidDuringCapture("an allocation");
        *start = allocate(currentDevice(), bytes);
    });
}

int cuMemHostAlloc(void** start, size_t bytes, unsigned flags) {
    return driverCall(__func__, [&] {
        currentDevice();
        forbidDuringCapture("an allocation");
        if (flags > 7) refuse(Status::INVALID_VALUE, "unknown flags %u", flags);
        *start = allocate(PINNED, bytes);
    });
}

int cuMemFree_v2(void* start) { return freeMemory(__func__, start, false); }

int cuMemFreeHost(void* start) { return freeMemory(__func__, start, true); }

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
    return driverCall(__func__, [&] { enqueueCopy(stream, to, from, bytes, true); });
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
    return driverCall(__func__, [&] { enqueueCopy(stream, to, from, bytes, false); });
}

int cuMemsetD32Async(void* start, uint32_t word, size_t count, void* stream) {
    return driverCall(__func__, [&] {
        if (uintptr_t(start) % 4 != 0 || count > SIZE_MAX / 4)
            refuse(Status::INVALID_VALUE, "not a range of aligned words");
        enqueueChecked(
            stream, [=] { requireDeviceRange(start, 4 * count, "the destination"); }, [=] { fill(start, word, count); },
            {Job::FILL, 4 * count});
    });
}
}

}  // namespace standin
