// Streams do nothing until they are synchronised, so that a missing wait always shows.
#include "machine.h"
#include "observer.h"

namespace standin {

namespace {

// Of the graph that is running.
Origin replay;

Work observed(Work work, Job job, Origin own) {
    return [=] {
        if (job.kind == Job::GRAPH) replay = own;
        uint64_t start = nowNanos();
        work();
        if (observer() != nullptr && job.kind != Job::GRAPH) {
            Origin origin = own.node < 0 ? own : Origin{replay.device, replay.stream, replay.correlation, own.node};
            observer()->ran(job, origin, {start, nowNanos()});
        }
    };
}

}  // namespace

Handles<Stream>& streams() {
    static auto& all = *new Handles<Stream>("streams", Status::INVALID_HANDLE);
    return all;
}

void Stream::drain() {
    std::vector<Work> due;
    due.swap(queued);
    requireNoFault();
    try {
        for (const Work& work : due) work();
    } catch (const Refusal& refusal) {
        // Anything else is about memory that was freed while the work waited.
        bool ofKernel =
            refusal.status == int(Status::MISALIGNED_ADDRESS) || refusal.status == int(Status::LAUNCH_FAILED);
        recordFault({ofKernel ? refusal.status : int(Status::ILLEGAL_ADDRESS), true, refusal.reason});
        requireNoFault();
    }
}

void enqueue(void* handle, Work work, Job job) {
    requireNoFault();
    Stream& stream = *streams()[handle];
    if (stream.ruined) refuse(Status::STREAM_CAPTURE_INVALIDATED, "an earlier failure ruined the capture");
    Origin origin{stream.device, handle, correlation(), stream.capturing ? int(stream.captured.size()) : -1};
    (stream.capturing ? stream.captured : stream.queued).push_back(observed(std::move(work), std::move(job), origin));
}

bool isIdle() {
    for (const auto& [handle, stream] : streams().all()) {
        if (stream->capturing || !stream->queued.empty()) return false;
    }
    return true;
}

bool isCapturing(void* stream) { return streams()[stream]->capturing; }

void forbidDuringCapture(const char* what) {
    for (const auto& [handle, stream] : streams().all()) {
        if (stream->capturing && stream->capturer == std::this_thread::get_id()) {
            stream->ruined = true;
            refuse(Status::STREAM_CAPTURE_UNSUPPORTED, "%s is not permitted while this thread captures", what);
        }
    }
}

}  // namespace standin
