// Runs the blocks of a launch one by one. Each warp goes as far as it can before the next starts, which is the order
// that a missing barrier is least likely to survive.
#include "block.h"

#include <cstring>

extern "C" {
standin::Index threadIdx, blockIdx, blockDim, gridDim;
}

namespace standin {

Thread* running;

namespace {

const Launch* current;
Thread threads[1024];
bool inputsAwaited;

// The lanes that run in this turn hand over to each other, and the last to the scheduler.
Thread scheduler;
Thread* turn[WARP + 1];
Thread** nextInTurn;

void handOver() {
    Thread* from = running;
    running = *nextInTurn++;
    threadIdx.x = running->index;
    switchFiber(&from->fiber, running->fiber);
}

void threadMain() {
    current->image->invoke(current->arguments);
    suspend(Wait::EXITED, 0, {});
}

const char* nameOf(Wait wait) {
    static const char* const NAMES[] = {"nothing",  "its end",        "__syncthreads", "__syncwarp", "a shuffle",
                                        "ldmatrix", "ldmatrix.trans", "mma",           "mma"};
    return NAMES[int(wait)];
}

bool isWarpWide(Wait wait) { return wait >= Wait::WARP_BARRIER; }

// Whether `other` has come to the operation for which `thread` waits.
bool joins(const Thread& thread, const Thread& other) {
    if (other.wait == Wait::EXITED) return thread.wait == Wait::WARP_BARRIER || thread.wait == Wait::BLOCK_BARRIER;
    bool anywhere = thread.wait == Wait::WARP_BARRIER || thread.wait == Wait::SHUFFLE;
    return other.wait == thread.wait && other.lanes == thread.lanes &&
           (anywhere || other.site.line == thread.site.line);
}

// A lane that keeps this thread waiting, or null.
const Thread* absentLane(const Thread& thread, const Thread* warp) {
    for (int lane = 0; lane < WARP; lane++) {
        if ((thread.lanes >> lane & 1) && !joins(thread, warp[lane])) return &warp[lane];
    }
    return nullptr;
}

[[noreturn]] void failToMeet(Thread& thread, const Thread& absent) {
    threadIdx.x = thread.index;
    if (absent.wait == Wait::EXITED) {
        fail(Status::LAUNCH_FAILED, "waits for %s at %s:%d, but thread %u has returned", nameOf(thread.wait),
             thread.site.file, thread.site.line, absent.index);
    }
    fail(Status::LAUNCH_FAILED, "waits for %s at %s:%d, but thread %u waits for %s at %s:%d", nameOf(thread.wait),
         thread.site.file, thread.site.line, absent.index, nameOf(absent.wait), absent.site.file, absent.site.line);
}

// Completes every operation that all its lanes have reached, and says whether there was one.
bool completeOperations(Thread* warp) {
    bool completed = false;
    Thread* stuck = nullptr;
    for (Thread* thread = warp; thread < warp + WARP; thread++) {
        if (!isWarpWide(thread->wait)) continue;
        if (absentLane(*thread, warp) != nullptr) {
            stuck = thread;
            continue;
        }
        completeWarpOperation(thread->wait, warp, thread->lanes);
        for (int lane = 0; lane < WARP; lane++) {
            if ((thread->lanes >> lane & 1) && warp[lane].wait != Wait::EXITED) warp[lane].wait = Wait::NOTHING;
        }
        completed = true;
    }
    if (stuck != nullptr && !completed) failToMeet(*stuck, *absentLane(*stuck, warp));
    return completed;
}

// Until each lane has returned or stands at the block's barrier.
void runWarp(Thread* warp) {
    int flip = current->backwards ? WARP - 1 : 0;
    do {
        Thread** end = turn;
        for (int lane = 0; lane < WARP; lane++) {
            if (warp[lane ^ flip].wait == Wait::NOTHING) *end++ = &warp[lane ^ flip];
        }
        if (end == turn) return;
        *end = running = &scheduler;
        nextInTurn = turn;
        handOver();
    } while (completeOperations(warp));
}

// Says whether any thread stood there.
bool openBlockBarrier() {
    Thread* first = nullptr;
    for (Thread* thread = threads; thread < threads + blockDim.x; thread++) {
        if (thread->wait == Wait::EXITED) continue;
        if (first == nullptr) first = thread;
        if (!joins(*first, *thread)) failToMeet(*first, *thread);
    }
    for (Thread* thread = threads; thread < threads + blockDim.x; thread++) {
        if (thread->wait != Wait::EXITED) thread->wait = Wait::NOTHING;
    }
    return first != nullptr;
}

void runBlock() {
    const KernelImage& image = *current->image;
    memset(image.sharedStart, 0xff, image.sharedEnd - image.sharedStart);
    memset(current->dynamicShared->start, 0xff, current->dynamicShared->bytes);
    inputsAwaited = false;
    for (unsigned index = 0; index < blockDim.x; index++) {
        threads[index].fiber = startFiber(index, threadMain);
        threads[index].wait = Wait::NOTHING;
        threads[index].index = index;
        dropCopies(index);
    }
    unsigned warps = blockDim.x / WARP;
    do {
        for (unsigned i = 0; i < warps; i++) runWarp(threads + WARP * (current->backwards ? warps - 1 - i : i));
    } while (openBlockBarrier());
    if (!inputsAwaited) fail(Status::LAUNCH_FAILED, "the block ended without calling awaitInputs()");
    if (!current->dynamicShared->marginsIntact())
        fail(Status::ILLEGAL_ADDRESS, "the block wrote just outside its shared memory");
}

void runGrid() {
    uint64_t blocks = uint64_t(gridDim.x) * gridDim.y * gridDim.z;
    for (uint64_t i = 0; i < blocks; i++) {
        uint64_t block = current->backwards ? blocks - 1 - i : i;
        blockIdx = {unsigned(block % gridDim.x), unsigned(block / gridDim.x % gridDim.y),
                    unsigned(block / gridDim.x / gridDim.y)};
        runBlock();
    }
}

}  // namespace

void run(const Launch& launch) {
    current = &launch;
    gridDim = launch.grid;
    blockDim = {launch.image->threads, 1, 1};
    catchFailures(launch, runGrid);
}

void suspend(Wait operation, unsigned lanes, Site site) {
    running->wait = operation;
    running->lanes = lanes;
    running->site = site;
    handOver();
}

bool isShared(const void* start, size_t bytes) {
    const char* first = static_cast<const char*>(start);
    return current->dynamicShared->holds(start, bytes) ||
           (first >= current->image->sharedStart && first + bytes <= current->image->sharedEnd);
}

unsigned char* dynamicSharedMemory() { return reinterpret_cast<unsigned char*>(current->dynamicShared->start); }

void noteInputsAwaited() { inputsAwaited = true; }

void blockBarrier(Site site) { suspend(Wait::BLOCK_BARRIER, ALL_LANES, site); }

}  // namespace standin
