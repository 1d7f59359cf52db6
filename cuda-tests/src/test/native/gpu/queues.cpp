// Streams do nothing until they are synchronised, so that a missing wait always shows.
#include "machine.h"
#include "observer.h"

namespace standin {

namespace {

// Of the graph that is running.
thread_local Origin replay;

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

void Stream::drain(size_t until) {
    try {
        requireNoFault();
        while (started < until && !queued.empty()) {
            Work work = std::move(queued.front());
            queued.pop_front();
            started++;
            running = true;
            work();
            running = false;
        }
    } catch (const Refusal& refusal) {
        started += queued.size();
        queued.clear();
        running = false;
        requireNoFault();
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
    Stream& capture = stream.capture();
    if (capture.ruined) refuse(Status::STREAM_CAPTURE_INVALIDATED, "an earlier failure ruined the capture");
    Origin origin{stream.device, handle, correlation(), capture.capturing ? int(capture.captured.size()) : -1};
    work = observed(std::move(work), std::move(job), origin);
    if (capture.capturing) {
        capture.captured.push_back(std::move(work));
        stream.forked++;
    } else {
        stream.queued.push_back(std::move(work));
    }
}

bool isIdle() {
    for (const auto& [handle, stream] : streams().all()) {
        if (stream->capturing || stream->running || !stream->queued.empty()) return false;
    }
    return true;
}

bool isCapturing(void* stream) { return streams()[stream]->capture().capturing; }

void forbidDuringCapture(const char* what) {
    for (const auto& [handle, stream] : streams().all()) {
        if (stream->capturing && stream->capturer == std::this_thread::get_id()) {
            stream->ruined = true;
            refuse(Status::STREAM_CAPTURE_UNSUPPORTED, "%s is not permitted while this thread captures", what);
        }
    }
}

}  // namespace standin
