// The functions of libcupti.so.13.
#include <unistd.h>

#include <cstdio>

#include "records.h"

namespace standin {
namespace {

constexpr int INVALID_PARAMETER = 1, INVALID_OPERATION = 7, MAX_LIMIT_REACHED = 12, QUEUE_EMPTY = 18;

Tracer* attached;

// Most calls bring CUPTI into the process, where it stays until cuptiFinalize.
int attachingCall(const char* function, const std::function<void(Tracer&)>& body) {
    return call(function, [&] {
        if (attached == nullptr) {
            observeWith(attached = new Tracer);
            countLive("libraryObjects", 1);
        }
        body(*attached);
    });
}

// The real one then calls into a JVM that is gone, which is a fatal error.
[[gnu::destructor]] void refuseToExitWhileTracing() {
    if (attached != nullptr && (!attached->enabled.empty() || attached->holdsBuffer())) {
        fputs("The process ends while CUPTI is tracing.\n", stderr);
        _exit(134);
    }
}

}  // namespace

extern "C" {

int cuptiGetVersion(uint32_t* version) {
    return call(__func__, [&] { *version = setting("cuptiVersion", 130001); });
}

int cuptiGetResultString(int status, const char** text) {
    *text = reasonFor(status);
    return 0;
}

int cuptiGetTimestamp(uint64_t* nanos) {
    return attachingCall(__func__, [&](Tracer&) { *nanos = nowNanos(); });
}

int cuptiGetCallbackName(int, uint32_t id, const char** name) {
    return attachingCall(__func__, [&](Tracer& tracer) {
        if (id >= tracer.names.size()) refuse(INVALID_PARAMETER, "no function has the id %u", id);
        *name = tracer.names[id].c_str();
    });
}

int cuptiSetThreadIdType(int type) {
    return attachingCall(__func__, [&](Tracer& tracer) { tracer.systemThreadIds = type == 1; });
}

int cuptiActivitySetAttribute(int attribute, size_t* size, void*) {
    constexpr int PER_THREAD_BUFFER = 9;
    return attachingCall(__func__, [&](Tracer& tracer) {
        if (attribute != PER_THREAD_BUFFER || *size != 1) refuse(INVALID_PARAMETER, "an unknown attribute or size");
        if (tracer.request != nullptr) refuse(INVALID_OPERATION, "this must be set before the callbacks");
    });
}

int cuptiActivityRegisterCallbacks(RequestBuffer request, CompleteBuffer complete) {
    return attachingCall(__func__, [&](Tracer& tracer) {
        tracer.request = request;
        tracer.complete = complete;
    });
}

int cuptiActivityEnable(int kind) {
    return attachingCall(__func__, [&](Tracer& tracer) {
        if (tracer.request == nullptr) refuse(INVALID_OPERATION, "there are no callbacks");
        if (recordBytes(kind) == 0) refuse(INVALID_PARAMETER, "the stand-in does not know kind %d", kind);
        tracer.enabled.insert(kind);
    });
}

int cuptiActivityDisable(int kind) {
    return attachingCall(__func__, [&](Tracer& tracer) { tracer.enabled.erase(kind); });
}

int cuptiActivityPushExternalCorrelationId(int kind, uint64_t id) {
    return attachingCall(__func__, [&](Tracer& tracer) { tracer.stacks[{systemThread(), kind}].push_back(id); });
}

int cuptiActivityPopExternalCorrelationId(int kind, uint64_t* id) {
    return attachingCall(__func__, [&](Tracer& tracer) {
        std::vector<uint64_t>& ids = tracer.stacks[{systemThread(), kind}];
        if (ids.empty()) refuse(QUEUE_EMPTY, "this thread has pushed no id of kind %d", kind);
        *id = ids.back();
        ids.pop_back();
    });
}

// Only a forced flush gives a buffer that is not full, as if some record in it were always unfinished.
int cuptiActivityFlushAll(uint32_t forced) {
    return attachingCall(__func__, [&](Tracer& tracer) {
        if (tracer.request == nullptr) refuse(INVALID_OPERATION, "there are no callbacks");
        if (forced) tracer.flush();
    });
}

int cuptiActivityGetNextRecord(char* buffer, size_t usedBytes, char** record) {
    return attachingCall(__func__, [&](Tracer&) {
        char* next = *record == nullptr ? buffer : *record + recordBytes(*reinterpret_cast<int*>(*record));
        if (next >= buffer + usedBytes) refuse(MAX_LIMIT_REACHED, "there are no more records");
        *record = next;
    });
}

// The names are spoilt rather than freed, so that a late reader gets wrong ones and no crash.
int cuptiFinalize() {
    return attachingCall(__func__, [&](Tracer& tracer) {
        if (!isIdle()) refuse(INVALID_OPERATION, "a stream is busy");
        if (tracer.holdsBuffer()) refuse(INVALID_OPERATION, "records have not been flushed");
        for (std::string& name : tracer.names) name.assign(name.size(), '?');
        observeWith(attached = nullptr);
        countLive("libraryObjects", -1);
    });
}
}

}  // namespace standin
