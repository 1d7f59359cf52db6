// CUPTI 13.0's records, by the offsets that an H100's had, and the buffers that hold them.
#pragma once

#include <cstring>
#include <deque>
#include <set>
#include <vector>

#include "../gpu/observer.h"

namespace standin {

enum ActivityKind {
    MEMCPY = 1,
    MEMSET = 2,
    DRIVER = 4,
    RUNTIME = 5,
    KERNEL = 10,
    OVERHEAD = 17,
    SYNC = 38,
    EXTERNAL = 39
};

// 0 for a kind that the double does not know.
size_t recordBytes(int kind);

using RequestBuffer = void (*)(char** buffer, size_t* size, size_t* mostRecords);
using CompleteBuffer = void (*)(void* context, uint32_t stream, char* buffer, size_t size, size_t usedBytes);

struct Activity {
    std::vector<char> bytes;

    // What is not set afterwards holds rubbish.
    explicit Activity(int kind) : bytes(recordBytes(kind), 0x55) { set(0, kind); }

    template <class T>
    Activity& set(size_t offset, T value) {
        memcpy(&bytes[offset], &value, sizeof value);
        return *this;
    }
};

// All that CUPTI holds between its first call and cuptiFinalize.
struct Tracer final : Observer {
    RequestBuffer request = nullptr;
    CompleteBuffer complete = nullptr;
    bool systemThreadIds = false;
    std::set<int> enabled;
    // By the system's thread and the kind.
    std::map<std::pair<long, int>, std::vector<uint64_t>> stacks;
    std::deque<std::string> names;

    void called(const char* function, uint32_t correlation, Interval time) override;
    void ran(const Job& job, const Origin& origin, Interval time) override;
    void waited(const Origin& origin, Interval time) override;

    bool holdsBuffer() const { return buffer != nullptr; }
    void flush();

private:
    char* buffer = nullptr;
    size_t size = 0, used = 0;
    std::vector<Activity> pending;

    size_t nameIndex(const std::string& name);
    void add(const Activity& record);
};

long systemThread();

}  // namespace standin
