// What the double of a library needs of the stand-in GPU. Everything but call() is for use inside call() or queued
// work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "../kernel/runtime.h"
#include "status.h"

namespace standin {

using Work = std::function<void()>;

struct Refusal {
    int status;
    bool fromDriver;
    std::string reason;
};

// Ends the current call with one of the driver's codes, or with one of the library's own.
[[noreturn, gnu::format(printf, 2, 3)]] void refuse(Status status, const char* format, ...);
[[noreturn, gnu::format(printf, 2, 3)]] void refuse(int status, const char* format, ...);

// The body of an exported function, under the one lock. Counts the call, fails it if a test said so, and gives 0 or the
// code of a refusal. Unless it is 0, `driverFailure` replaces the driver's codes.
int call(const char* function, const Work& body, int driverFailure = 0);

// Why this thread's last refused call gave that code, or "" if it gave another.
const char* reasonFor(int status);

// What a test chose with StandIn.set().
long setting(const char* name, long otherwise);

// Changes what StandIn.live() reports.
void countLive(const char* kind, int change);

// What a tracer says of some work.
struct Job {
    enum Kind { KERNEL, UPLOAD, DOWNLOAD, FILL, GRAPH } kind = KERNEL;
    // Those moved, or a kernel's dynamic shared memory.
    size_t bytes = 0;
    std::string name = "library_kernel";
    Index grid{1, 1, 1}, block{1, 1, 1};
};

// Queues or captures work. It runs when the stream is synchronised, where a refusal becomes a fault of the GPU.
void enqueue(void* stream, Work work, Job job = {});

bool isCapturing(void* stream);

// Lets other threads call until the condition holds.
void waitUntil(const std::function<bool()>& condition);

// For what may not happen during a capture: refuses, and ruins the capture, if this thread is making one.
void forbidDuringCapture(const char* what);

// The device of this thread's context. Refuses if there is none.
int currentDevice();

// Refuse unless one live allocation holds the whole range.
void requireDeviceRange(const void* start, size_t bytes, const char* what);
void requirePinnedRange(const void* start, size_t bytes, const char* what);

void* newHandle();

// The objects behind opaque handles. No handle is given out twice, so a stale one is always refused.
template <class T>
class Handles {
public:
    template <class Code>
    Handles(const char* kind, Code invalid)
        : kind(kind), refuseHandle([=] { refuse(invalid, "not among the live %s", kind); }) {}

    void* add(std::shared_ptr<T> object) {
        countLive(kind, 1);
        return objects.emplace(newHandle(), std::move(object)).first->first;
    }

    void* add(T object) { return add(std::make_shared<T>(std::move(object))); }

    const std::shared_ptr<T>& operator[](const void* handle) const {
        auto found = objects.find(const_cast<void*>(handle));
        if (found == objects.end()) refuseHandle();
        return found->second;
    }

    std::shared_ptr<T> remove(void* handle) {
        std::shared_ptr<T> object = (*this)[handle];
        objects.erase(handle);
        countLive(kind, -1);
        return object;
    }

    const std::map<void*, std::shared_ptr<T>>& all() const { return objects; }

private:
    const char* kind;
    Work refuseHandle;
    // Here and elsewhere, state is never destroyed: daemon threads go on calling while the JVM exits.
    std::map<void*, std::shared_ptr<T>>& objects = *new std::map<void*, std::shared_ptr<T>>;
};

}  // namespace standin
