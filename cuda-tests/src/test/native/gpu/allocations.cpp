// Device memory and pinned memory, and the checks of addresses against them.
#include <sys/mman.h>

#include <algorithm>

#include "machine.h"

namespace standin {
namespace {

constexpr size_t ALLOCATION_ALIGNMENT = 256;

struct Allocation : Region {
    Allocation(int owner, size_t bytes) : Region(bytes, ALLOCATION_ALIGNMENT), owner(owner) {}
    const int owner;
};

// By their starts, descending, so that lower_bound finds the one at or below an address.
auto& allocations = *new std::map<const void*, std::unique_ptr<Allocation>, std::greater<>>;
size_t usedBytes[MAX_DEVICES];

const Allocation* holderOf(const void* start, size_t bytes) {
    auto found = allocations.lower_bound(start);
    return found != allocations.end() && found->second->holds(start, bytes) ? found->second.get() : nullptr;
}

void requireRange(const void* start, size_t bytes, bool pinned, const char* what) {
    const Allocation* holder = holderOf(start, bytes);
    if (holder == nullptr || (holder->owner == PINNED) != pinned) {
        refuse(Status::INVALID_VALUE, "%s is not within %s memory: its %zu bytes start %s", what,
               pinned ? "pinned" : "device", bytes, describeAddress(start).c_str());
    }
}

}  // namespace

size_t totalBytes() { return setting("memoryBytes", 1 << 30); }

size_t freeBytes(int device) {
    size_t available = setting("freeBytes", totalBytes());
    return available - std::min(available, usedBytes[device]);
}

void* allocate(int owner, size_t bytes) {
    if (bytes == 0) refuse(Status::INVALID_VALUE, "an allocation of no bytes");
    if (bytes > (owner == PINNED ? totalBytes() : freeBytes(owner))) refuse(Status::OUT_OF_MEMORY, "out of memory");
    auto allocation = std::make_unique<Allocation>(owner, bytes);
    void* start = allocation->start;
    allocations[start] = std::move(allocation);
    if (owner != PINNED) usedBytes[owner] += bytes;
    countLive("allocations", 1);
    return start;
}

void release(void* start, bool pinned) {
    auto found = allocations.find(start);
    if (found == allocations.end() || (found->second->owner == PINNED) != pinned) {
        refuse(Status::INVALID_VALUE, "no live %s allocation starts at %p", pinned ? "pinned" : "device", start);
    }
    if (!pinned) usedBytes[found->second->owner] -= found->second->bytes;
    allocations.erase(found);
    countLive("allocations", -1);
}

void fill(void* start, uint32_t word, size_t count) {
    constexpr size_t LARGE_BYTES = 1 << 20;
    auto* first = static_cast<uint32_t*>(start);
    uint32_t* end = first + count;
    if (word == 0 && count * 4 >= LARGE_BYTES) {
        // Fresh pages are zero, and a pool that is cleared but hardly used then takes no memory.
        auto* from = reinterpret_cast<uint32_t*>((uintptr_t(first) + PAGE_BYTES - 1) & -PAGE_BYTES);
        auto* to = reinterpret_cast<uint32_t*>(uintptr_t(end) & -PAGE_BYTES);
        if (mmap(from, (to - from) * 4, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE,
                 -1, 0) != MAP_FAILED) {
            std::fill(to, end, word);
            end = from;
        }
    }
    std::fill(first, end, word);
}

void requireDeviceRange(const void* start, size_t bytes, const char* what) { requireRange(start, bytes, false, what); }

void requirePinnedRange(const void* start, size_t bytes, const char* what) { requireRange(start, bytes, true, what); }

void requireReachable(const void* pointer, int device, const char* kernel) {
    // Null, or null and an offset, is harmless until the kernel follows it.
    if (uintptr_t(pointer) <= INT32_MAX) return;
    const Allocation* holder = holderOf(pointer, 0);
    if (holder == nullptr) {
        refuse(Status::ILLEGAL_ADDRESS, "%s was given a pointer %s", kernel, describeAddress(pointer).c_str());
    }
    if (holder->owner != PINNED && holder->owner != device) {
        refuse(Status::ILLEGAL_ADDRESS, "%s was given a pointer into another device's memory", kernel);
    }
}

void requireMarginsIntact(const void* pointer, const char* kernel) {
    const Allocation* holder = holderOf(pointer, 0);
    if (holder != nullptr && !holder->marginsIntact()) {
        refuse(Status::ILLEGAL_ADDRESS, "%s wrote just outside an allocation of %zu bytes", kernel, holder->bytes);
    }
}

std::string describeAddress(const void* address) {
    char text[160];
    for (const auto& [start, allocation] : allocations) {
        if (allocation->isNear(address)) {
            snprintf(text, sizeof text, "at offset %td of a %s allocation of %zu bytes",
                     static_cast<const char*>(address) - allocation->start,
                     allocation->owner == PINNED ? "pinned" : "device", allocation->bytes);
            return text;
        }
    }
    snprintf(text, sizeof text, "at %p, in no live allocation", address);
    return text;
}

}  // namespace standin
