#include "records.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace standin {
namespace {

constexpr uint32_t GRAPH = 77;

uint32_t streamNumber(void* stream) { return uint32_t(uintptr_t(stream) / 16); }

uint32_t contextNumber(int device) { return device + 11; }

}  // namespace

long systemThread() { return syscall(SYS_gettid); }

size_t recordBytes(int kind) {
    switch (kind) {
        case KERNEL: return 216;
        case MEMCPY: return 96;
        case MEMSET: return 88;
        case DRIVER:
        case RUNTIME: return 40;
        case EXTERNAL: return 24;
        case SYNC:
        case OVERHEAD: return 56;
        default: return 0;
    }
}

// A library launches through the runtime, whose names carry a release.
void Tracer::called(const char* function, uint32_t correlation, Interval time) {
    bool ofDriver = strncmp(function, "cu", 2) == 0 && isupper(function[2]);
    static const auto& launching = *new std::set<std::string>{"cublasLtMatmul", "cudnnBackendExecute", "ncclGroupEnd"};
    if (!ofDriver && launching.count(function) == 0) return;
    for (const auto& [owner, ids] : stacks) {
        if (owner.first == systemThread() && !ids.empty()) {
            add(Activity(EXTERNAL).set(4, owner.second).set(8, ids.back()).set(16, correlation));
        }
    }
    add(Activity(ofDriver ? DRIVER : RUNTIME)
            .set(4, uint32_t(nameIndex(ofDriver ? function : "cudaLaunchKernel_v7000")))
            .set(8, time)
            .set(28, uint32_t(systemThreadIds ? systemThread() : pthread_self()))
            .set(32, correlation));
}

void Tracer::ran(const Job& job, const Origin& origin, Interval time) {
    uint32_t graph = origin.node < 0 ? 0 : GRAPH;
    uint64_t node = origin.node < 0 ? 0 : uint64_t(graph) << 32 | origin.node;
    Activity record(job.kind == Job::KERNEL ? KERNEL : job.kind == Job::FILL ? MEMSET : MEMCPY);
    size_t place = job.kind == Job::KERNEL ? 40 : 32;
    record.set(16, time).set(place, origin.device);
    record.set(place + 4, contextNumber(origin.device)).set(place + 8, streamNumber(origin.stream));
    if (job.kind == Job::KERNEL) {
        record.set(6, uint16_t(32)).set(52, job.grid).set(64, job.block).set(76, 0).set(80, uint32_t(job.bytes));
        record.set(92, origin.correlation).set(104, names[nameIndex(job.name)].c_str()).set(144, node).set(156, graph);
    } else {
        record.set(8, job.bytes).set(44, origin.correlation).set(64, node).set(72, graph);
    }
    constexpr uint8_t TO_DEVICE = 1, TO_HOST = 2, PINNED_MEMORY = 2, DEVICE_MEMORY = 3;
    if (job.kind == Job::FILL) record.set(50, uint16_t(DEVICE_MEMORY));
    if (job.kind == Job::UPLOAD) record.set(4, TO_DEVICE).set(5, PINNED_MEMORY).set(6, DEVICE_MEMORY);
    if (job.kind == Job::DOWNLOAD) record.set(4, TO_HOST).set(5, DEVICE_MEMORY).set(6, PINNED_MEMORY);
    add(record);
}

void Tracer::waited(const Origin& origin, Interval time) {
    constexpr int FOR_STREAM = 3;
    Activity record(SYNC);
    record.set(4, FOR_STREAM).set(8, time).set(24, origin.correlation).set(28, contextNumber(origin.device));
    add(record.set(32, streamNumber(origin.stream)).set(36, -1));
}

// Records come last first, so that work precedes its launch, and on a thread that the JVM does not know.
void Tracer::flush() {
    if (!holdsBuffer()) return;
    char* at = buffer;
    for (auto record = pending.rbegin(); record != pending.rend(); ++record) {
        at = std::copy(record->bytes.begin(), record->bytes.end(), at);
    }
    std::thread([&] { complete(nullptr, 0, buffer, size, used); }).join();
    pending.clear();
    buffer = nullptr;
}

size_t Tracer::nameIndex(const std::string& name) {
    size_t index = std::find(names.begin(), names.end(), name) - names.begin();
    if (index == names.size()) names.push_back(name);
    return index;
}

void Tracer::add(const Activity& record) {
    int kind;
    memcpy(&kind, record.bytes.data(), sizeof kind);
    if (enabled.count(kind) == 0) return;
    if (holdsBuffer() && used + record.bytes.size() > size) flush();
    if (!holdsBuffer()) {
        size_t mostRecords;
        uint64_t start = nowNanos();
        request(&buffer, &size, &mostRecords);
        used = 0;
        if (!holdsBuffer()) return;
        constexpr int BUFFER_REQUEST = 7 << 16;
        add(Activity(OVERHEAD).set(4, BUFFER_REQUEST).set(24, Interval{start, nowNanos()}));
    }
    pending.push_back(record);
    used += record.bytes.size();
}

}  // namespace standin
