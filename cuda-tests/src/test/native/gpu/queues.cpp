// Streams do nothing until they are synchronised, so that a missing wait always shows.
#include "machine.h"

namespace standin {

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

void enqueue(void* handle, Work work) {
    requireNoFault();
    Stream& stream = *streams()[handle];
    if (stream.ruined) refuse(Status::STREAM_CAPTURE_INVALIDATED, "an earlier failure ruined the capture");
    (stream.capturing ? stream.captured : stream.queued).push_back(std::move(work));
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
