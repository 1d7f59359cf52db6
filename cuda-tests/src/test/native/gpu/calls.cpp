// The lock, the refusals and the hooks that every library shares.
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <thread>

#include "machine.h"
#include "observer.h"

namespace standin {
namespace {

struct Planned {
    long call;
    int status;
};

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

struct Shared {
    std::recursive_mutex lock;
    ByName<long> settings, live, calls;
    ByName<Planned> failures;
    Refusal fault{};
    uintptr_t handles = 0x5000;
};

Shared& state = *new Shared;
thread_local Refusal lastRefusal;

std::string formatted(const char* format, va_list arguments) {
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    return text;
}

long lookUp(const ByName<long>& values, const char* name, long otherwise) {
    std::lock_guard held(state.lock);
    auto found = values.find(name);
    return found == values.end() ? otherwise : found->second;
}

}  // namespace

void refuse(Status status, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string reason = formatted(format, arguments);
    va_end(arguments);
    throw Refusal{int(status), true, reason};
}

void refuse(int status, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string reason = formatted(format, arguments);
    va_end(arguments);
    throw Refusal{status, false, reason};
}

int call(const char* function, const Work& body, int driverFailure) {
    std::lock_guard held(state.lock);
    try {
        long number = ++state.calls[function];
        auto planned = state.failures.find(function);
        if (planned != state.failures.end() && planned->second.call == number) {
            refuse(planned->second.status, "a test asked for this failure");
        }
        uint32_t id = nextCorrelation();
        uint64_t start = nowNanos();
        body();
        if (observer() != nullptr) observer()->called(function, id, {start, nowNanos()});
        return 0;
    } catch (const Refusal& refusal) {
        lastRefusal = refusal;
        if (refusal.fromDriver && driverFailure != 0) lastRefusal.status = driverFailure;
        return lastRefusal.status;
    }
}

void waitUntil(const std::function<bool()>& condition) {
    while (!condition()) {
        state.lock.unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        state.lock.lock();
    }
}

const char* reasonFor(int status) { return status == lastRefusal.status ? lastRefusal.reason.c_str() : ""; }

long setting(const char* name, long otherwise) { return lookUp(state.settings, name, otherwise); }

void countLive(const char* kind, int change) { state.live[kind] += change; }

void* newHandle() { return reinterpret_cast<void*>(state.handles += 16); }

void recordFault(const Refusal& fault) { state.fault = fault; }

void requireNoFault() {
    if (state.fault.status != 0) throw state.fault;
}

extern "C" {

int standInSet(const char* name, long value) {
    std::lock_guard held(state.lock);
    state.settings[name] = value;
    return 0;
}

// The next call is the first.
int standInFail(const char* function, long nth, int status) {
    std::lock_guard held(state.lock);
    state.failures[function] = {state.calls[function] + nth, status};
    return 0;
}

long standInCalls(const char* function) { return lookUp(state.calls, function, 0); }

long standInLive(const char* kind) { return lookUp(state.live, kind, 0); }

int standInReset() {
    std::lock_guard held(state.lock);
    state.settings.clear();
    state.failures.clear();
    state.fault = {};
    return 0;
}
}

}  // namespace standin
