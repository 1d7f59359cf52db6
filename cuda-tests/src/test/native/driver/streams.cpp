// Streams, captures and graphs.
#include "../gpu/observer.h"
#include "driver.h"

namespace standin {
namespace {

using Graph = std::vector<Work>;

Handles<Graph> graphs("graphs", Status::INVALID_VALUE);
Handles<Graph> executableGraphs("graphs", Status::INVALID_VALUE);

void forbidWhileCaptured(Stream& stream, const char* what) {
    if (stream.capture().capturing) {
        stream.capture().ruined = true;
        refuse(Status::STREAM_CAPTURE_UNSUPPORTED, "%s is not permitted while the stream is captured", what);
    }
}

}  // namespace

extern "C" {

int cuStreamCreate(void** stream, unsigned flags) {
    return driverCall(__func__, [&] {
        if (flags > 1) refuse(Status::INVALID_VALUE, "unknown flags %u", flags);
        Stream created{};
        created.device = currentDevice();
        *stream = streams().add(created);
    });
}

int cuStreamDestroy_v2(void* stream) {
    return releasingCall(__func__, [&] { streams().remove(stream)->drain(); });
}

int cuStreamSynchronize(void* stream) {
    return driverCall(__func__, [&] {
        forbidDuringCapture("a synchronisation");
        forbidWhileCaptured(*streams()[stream], "a synchronisation");
        uint64_t start = nowNanos();
        streams()[stream]->drain();
        if (observer() != nullptr)
            observer()->waited({streams()[stream]->device, stream, correlation(), -1}, {start, nowNanos()});
    });
}

int cuStreamBeginCapture_v2(void* handle, int mode) {
    constexpr int THREAD_LOCAL = 1;
    return driverCall(__func__, [&] {
        Stream& stream = *streams()[handle];
        if (mode != THREAD_LOCAL)
            refuse(Status::NOT_SUPPORTED, "only a thread-local capture is safe from other threads");
        if (stream.capture().capturing) refuse(Status::ILLEGAL_STATE, "the stream is being captured already");
        stream.capturing = true;
        stream.capturer = std::this_thread::get_id();
    });
}

// The graph of a running capture goes by its stream's handle.
int cuStreamGetCaptureInfo_v3(void* stream, int* status, void*, void** graph, void*, void*, void*) {
    return driverCall(__func__, [&] {
        *status = isCapturing(stream);
        *graph = *status ? stream : nullptr;
    });
}

int cuGraphGetNodes(void* graph, void** nodes, size_t* count) {
    return driverCall(__func__, [&] {
        if (nodes != nullptr || !isCapturing(graph))
            refuse(Status::INVALID_VALUE, "the stand-in only counts a capture's nodes");
        *count = streams()[graph]->capture().captured.size();
    });
}

int cuStreamEndCapture(void* handle, void** graph) {
    return releasingCall(__func__, [&] {
        Stream& stream = *streams()[handle];
        *graph = nullptr;
        if (!stream.capturing) refuse(Status::ILLEGAL_STATE, "the stream is not being captured");
        if (stream.capturer != std::this_thread::get_id()) {
            refuse(Status::STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
        }
        Graph captured;
        captured.swap(stream.captured);
        stream.capturing = false;
        bool joined = true;
        for (const auto& [_, other] : streams().all()) {
            if (other->origin != &stream) continue;
            other->origin = nullptr;
            joined &= other->awaited == other->forked;
        }
        if (std::exchange(stream.ruined, false))
            refuse(Status::STREAM_CAPTURE_INVALIDATED, "an earlier failure ruined the capture");
        if (!joined) refuse(Status::STREAM_CAPTURE_UNJOINED, "the capture has not waited for another stream's work");
        requireNoFault();
        *graph = graphs.add(std::move(captured));
    });
}

int cuGraphInstantiateWithFlags(void** executable, void* graph, unsigned long long flags) {
    return driverCall(__func__, [&] {
        currentDevice();
        if (flags != 0) refuse(Status::INVALID_VALUE, "the stand-in knows no flags");
        *executable = executableGraphs.add(graphs[graph]);
    });
}

int cuGraphDestroy(void* graph) {
    return releasingCall(__func__, [&] { graphs.remove(graph); });
}

int cuGraphExecDestroy(void* executable) {
    return releasingCall(__func__, [&] { executableGraphs.remove(executable); });
}

int cuGraphLaunch(void* executable, void* stream) {
    return driverCall(__func__, [&] {
        forbidWhileCaptured(*streams()[stream], "a graph's launch");
        enqueue(stream,
                [graph = executableGraphs[executable]] {
                    for (const Work& work : *graph) work();
                },
                {Job::GRAPH});
    });
}
}

}  // namespace standin
