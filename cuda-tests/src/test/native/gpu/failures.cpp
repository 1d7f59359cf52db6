// Turns a kernel's faults into refusals. The JVM uses the same signals for its own ends, so the handlers are in place
// only while a kernel runs, and pass on whatever happens on another thread.
#include <pthread.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>

#include "block.h"

namespace standin {
namespace {

constexpr int FAULT_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

struct sigaction hostActions[NSIG];
std::atomic<pthread_t> kernelThread;
sigjmp_buf escape;

struct {
    Status status;
    char text[512];
    int signal;
    const void* address;
} failure;

void onSignal(int signal, siginfo_t* info, void* context) {
    if (pthread_equal(pthread_self(), kernelThread)) {
        failure.signal = signal;
        failure.address = info->si_addr;
        siglongjmp(escape, 1);
    }
    const struct sigaction& host = hostActions[signal];
    if (host.sa_flags & SA_SIGINFO) {
        host.sa_sigaction(signal, info, context);
    } else if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN) {
        sigaction(signal, &host, nullptr);  // The instruction runs again, and meets that.
    } else {
        host.sa_handler(signal);
    }
}

class SignalHandlers {
public:
    SignalHandlers() {
        // A fiber that has overflowed its stack has no room for a handler.
        static char spare[1 << 17];
        stack_t stack{spare, 0, sizeof spare};
        sigaltstack(&stack, &hostStack);
        kernelThread = pthread_self();
        for (int signal : FAULT_SIGNALS) {
            sigaction(signal, nullptr, &hostActions[signal]);
            struct sigaction action = hostActions[signal];
            action.sa_sigaction = onSignal;
            action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
            sigaction(signal, &action, nullptr);
        }
    }

    ~SignalHandlers() {
        for (int signal : FAULT_SIGNALS) sigaction(signal, &hostActions[signal], nullptr);
        kernelThread = pthread_t{};
        sigaltstack(&hostStack, nullptr);
    }

private:
    stack_t hostStack;
};

std::string describeSignal(const Launch& launch) {
    if (failure.signal == SIGFPE) return "an integer division by zero";
    if (failure.signal == SIGILL) return "an illegal instruction";
    const Region& shared = *launch.dynamicShared;
    if (!shared.isNear(failure.address)) return "an illegal access " + describeAddress(failure.address);
    return "an illegal access at offset " + std::to_string(static_cast<const char*>(failure.address) - shared.start) +
           " of " + std::to_string(shared.bytes) + " bytes of dynamic shared memory";
}

}  // namespace

void catchFailures(const Launch& launch, void (*body)()) {
    {
        SignalHandlers handlers;
        if (sigsetjmp(escape, true) == 0) return body();
    }
    bool isAccess = failure.signal == SIGSEGV || failure.signal == SIGBUS;
    refuse(failure.signal == 0 ? failure.status
           : isAccess          ? Status::ILLEGAL_ADDRESS
                               : Status::LAUNCH_FAILED,
           "%s, block (%u, %u, %u), thread %u: %s", launch.image->name, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
           failure.signal == 0 ? failure.text : describeSignal(launch).c_str());
}

void fail(Status status, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.text, sizeof failure.text, format, arguments);
    va_end(arguments);
    failure.status = status;
    failure.signal = 0;
    siglongjmp(escape, 1);
}

// What -fsanitize calls, in place of the compiler's own library. Each record starts with a file and a line.
extern "C" {

void __ubsan_handle_type_mismatch_v1_abort(void* record, void* address) {
    auto* site = static_cast<const Site*>(record);
    fail(Status::MISALIGNED_ADDRESS, "a misaligned access to %p at %s:%d", address, site->file, site->line);
}

void __ubsan_handle_out_of_bounds_abort(void* record, void* index) {
    auto* site = static_cast<const Site*>(record);
    fail(Status::ILLEGAL_ADDRESS, "index %d is outside its array at %s:%d", int(intptr_t(index)), site->file,
         site->line);
}

void __ubsan_handle_shift_out_of_bounds_abort(void* record, void*, void* distance) {
    auto* site = static_cast<const Site*>(record);
    fail(Status::LAUNCH_FAILED, "a shift by %d is undefined at %s:%d", int(intptr_t(distance)), site->file, site->line);
}
}

}  // namespace standin
