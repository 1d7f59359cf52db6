// Calls are gathered into a group, which becomes one kernel: all of its sends, and then all of its receives.
#include <algorithm>
#include <cstring>

#include "communicator.h"

namespace standin::nccl {
namespace {

enum Type { INT8 = 0, INT32 = 2, INT64 = 4, FLOAT32 = 7, FLOAT64 = 8 };
enum Operator { SUM, PRODUCT, MAX, MIN };
constexpr int EVERY_RANK = -1;

// Sends to one peer or all, or receives from one, or combines what all have sent.
struct Part {
    bool sends;
    void* data;
    size_t bytes;
    int peer;
    int type, op;
};

struct Group {
    int depth;
    std::shared_ptr<Communicator> own;
    void* stream;
    std::vector<Part> parts;
};

thread_local Group group;

template <class T>
void fold(void* total, const std::string& other, int op) {
    for (size_t i = 0; i < other.size() / sizeof(T); i++) {
        T &a = static_cast<T*>(total)[i], b;
        memcpy(&b, other.data() + i * sizeof(T), sizeof(T));
        a = op == SUM ? a + b : op == PRODUCT ? a * b : op == MAX ? std::max(a, b) : std::min(a, b);
    }
}

struct Arithmetic {
    size_t bytes;
    void (*fold)(void*, const std::string&, int);
};

Arithmetic arithmetic(int type) {
    switch (type) {
        case INT8: return {1, fold<int8_t>};
        case INT32: return {4, fold<int32_t>};
        case INT64: return {8, fold<int64_t>};
        case FLOAT32: return {4, fold<float>};
        case FLOAT64: return {8, fold<double>};
        default: refuse(INVALID_ARGUMENT, "the stand-in does not know type %d", type);
    }
}

// A message starts with whether it comes from a graph, in which both ends must agree.
void run(Communicator& own, const Part& part, char origin) {
    requireDeviceRange(part.data, part.bytes, "a buffer of NCCL");
    for (int peer = 0; peer < own.ranks && !own.aborted; peer++) {
        if (part.peer != EVERY_RANK && part.peer != peer) continue;
        if (part.sends) {
            own.send(peer, origin + std::string(static_cast<char*>(part.data), part.bytes));
            continue;
        }
        std::string message = own.receive(peer);
        if (own.aborted) return;
        if (message[0] != origin || message.size() != part.bytes + 1) {
            refuse(Status::LAUNCH_FAILED, "ranks %d and %d differ in a size, or in replaying a call", own.rank, peer);
        }
        if (part.peer == EVERY_RANK && peer > 0) {
            arithmetic(part.type).fold(part.data, message.substr(1), part.op);
        } else {
            memcpy(part.data, message.data() + 1, part.bytes);
        }
    }
}

void add(void* handle, void* stream, bool sends, const void* data, size_t count, int type, int peer, int op = SUM) {
    std::shared_ptr<Communicator> own = communicators()[handle];
    if (group.depth == 0) refuse(INVALID_USAGE, "outside a group, a send would wait for its receiver");
    if (own->aborted || peer < EVERY_RANK || peer >= own->ranks) refuse(INVALID_ARGUMENT, "aborted, or no such peer");
    if (own->device != currentDevice()) refuse(INVALID_USAGE, "the communicator is another device's");
    if (group.own && (group.own != own || group.stream != stream)) refuse(INVALID_USAGE, "one group, two streams");
    size_t bytes = count * arithmetic(type).bytes;
    requireDeviceRange(data, bytes, "a buffer of NCCL");
    group.own = own;
    group.stream = stream;
    group.parts.push_back({sends, const_cast<void*>(data), bytes, peer, type, op});
}

void launch(Group ended) {
    bool captured = isCapturing(ended.stream);
    if (captured && !ended.own->warm) forbidDuringCapture("a communicator's first call");
    ended.own->connecting = true;
    waitUntil([&] { return ended.own->aborted || !setting("ncclBlocks", 0); });
    ended.own->connecting = false;
    if (ended.own->aborted) refuse(SYSTEM_ERROR, "the communicator was revoked");
    ended.own->warm = true;
    std::stable_partition(ended.parts.begin(), ended.parts.end(), [](const Part& part) { return part.sends; });
    enqueue(ended.stream,
            [ended, graph = captured ? ended.own->graphs : nullptr] {
                waitUntil([&] { return ended.own->aborted || !setting("ncclStalls", 0); });
                for (const Part& part : ended.parts) run(*ended.own, part, graph ? 'g' : 's');
            },
            {Job::KERNEL, 0, "ncclDevKernel_Generic"});
}

}  // namespace

extern "C" {

int ncclGroupStart() {
    return libraryCall(__func__, [] { group.depth++; });
}

int ncclGroupEnd() {
    Group ended = group.depth > 1 ? Group{} : std::exchange(group, {});
    group.depth -= group.depth > 1;
    return libraryCall(__func__, [&] {
        if (ended.own) launch(std::move(ended));
    });
}

int ncclSend(const void* data, size_t count, int type, int peer, void* handle, void* stream) {
    return libraryCall(__func__, [&] { add(handle, stream, true, data, count, type, peer); });
}

int ncclRecv(void* data, size_t count, int type, int peer, void* handle, void* stream) {
    return libraryCall(__func__, [&] { add(handle, stream, false, data, count, type, peer); });
}

int ncclAllReduce(const void* part, void* result, size_t count, int type, int op, void* handle, void* stream) {
    return libraryCall(__func__, [&] {
        add(handle, stream, true, part, count, type, EVERY_RANK);
        add(handle, stream, false, result, count, type, EVERY_RANK, op);
    });
}

int ncclReduce(const void* part, void* result, size_t count, int type, int op, int root, void* handle, void* stream) {
    return libraryCall(__func__, [&] {
        add(handle, stream, true, part, count, type, root);
        if (root == group.own->rank) add(handle, stream, false, result, count, type, EVERY_RANK, op);
    });
}
}

}  // namespace standin::nccl
