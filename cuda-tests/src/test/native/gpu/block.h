// The block that is running. The lock lets only one run at a time.
#pragma once

#include "fiber.h"
#include "machine.h"

namespace standin {

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0u;

// What a thread waits for.
enum class Wait {
    NOTHING,
    EXITED,
    BLOCK_BARRIER,
    WARP_BARRIER,
    SHUFFLE,
    MATRICES,
    MATRICES_TRANSPOSED,
    MMA_BFLOAT,
    MMA_HALF
};

struct Thread {
    Fiber fiber;
    Wait wait;
    unsigned lanes;
    Site site;
    unsigned index;
    // The operands of a warp-wide operation.
    int sourceLane;
    void* result;
    const void* operand;
    uint64_t bits;
};

extern Thread* running;

// Completes the operation for which these lanes of a warp all wait.
void completeWarpOperation(Wait operation, Thread* warp, unsigned lanes);

// Lets the other threads run until the operation is complete.
void suspend(Wait operation, unsigned lanes, Site site);

bool isShared(const void* start, size_t bytes);

// Forgets the copies that a thread of an earlier block left.
void dropCopies(unsigned thread);

// Runs `body`, and refuses if it faults or calls fail().
void catchFailures(const Launch& launch, void (*body)());

// Abandons the launch. No destructor runs on the way.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(Status status, const char* format, ...);

}  // namespace standin
