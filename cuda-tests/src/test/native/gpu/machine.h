// What only the driver needs of the stand-in GPU.
#pragma once

#include <deque>
#include <thread>
#include <vector>

#include "../kernel/runtime.h"
#include "gpu.h"
#include "region.h"

namespace standin {

constexpr int MAX_DEVICES = 4;
constexpr int PINNED = -1;

// After a fault, everything fails until a test resets the GPU.
void recordFault(const Refusal& fault);
void requireNoFault();

void* retainContext(int device);
void releaseContext(int device);
void setCurrentContext(void* context);

size_t totalBytes();
size_t freeBytes(int device);

// `owner` is a device, or PINNED.
void* allocate(int owner, size_t bytes);
void release(void* start, bool pinned);
void fill(void* start, uint32_t word, size_t count);

// Refuses a pointer that a kernel on this device could not follow.
void requireReachable(const void* pointer, int device, const char* kernel);

// Refuses if something was written just outside the pointer's allocation, where no guard page could see it.
void requireMarginsIntact(const void* pointer, const char* kernel);

// Such as "16 bytes past the end of an allocation of 256 bytes".
std::string describeAddress(const void* address);

struct Stream {
    int device;
    std::deque<Work> queued;
    // How much work has left the queue.
    size_t started = 0;
    bool running = false;
    // The stream whose capture this one has joined through an event.
    Stream* origin = nullptr;
    // Of a stream that has joined: counts its captured work, and how much of that the origin has waited for.
    size_t forked = 0, awaited = 0;
    bool capturing = false;
    bool ruined = false;
    std::thread::id capturer;
    std::vector<Work> captured;

    // Runs what is queued, or only until this much has been started.
    void drain(size_t until = SIZE_MAX);

    Stream& capture() { return origin != nullptr ? *origin : *this; }
};

Handles<Stream>& streams();

struct Launch {
    const KernelImage* image;
    Index grid;
    Region* dynamicShared;
    const Argument* arguments;
    // Whether blocks, warps and lanes run from last to first.
    bool backwards;
};

// Runs every block, or refuses with the first failure.
void run(const Launch& launch);

}  // namespace standin
