// Events. A stream that waits for one runs the marked stream only as far as the mark, so a missing wait shows.
#include "driver.h"

namespace standin {
namespace {

struct Event {
    std::shared_ptr<Stream> stream;
    // Within the stream's work, or its captured work.
    size_t place;
    bool captured;
};

Handles<Event> events("events", Status::INVALID_HANDLE);

void waitInCapture(Stream& waiter, const Event& event) {
    Stream& capture = event.stream->capture();
    if (!capture.capturing) refuse(Status::INVALID_VALUE, "the event was marked in a capture that has ended");
    if (&waiter == &capture) {
        event.stream->awaited = event.place;
    } else if (waiter.origin == nullptr) {
        waiter.origin = &capture;
        waiter.awaited = waiter.forked;
    }
}

}  // namespace

extern "C" {

int cuEventCreate(void** event, unsigned flags) {
    constexpr unsigned DISABLE_TIMING = 2;
    return driverCall(__func__, [&] {
        currentDevice();
        if (flags != DISABLE_TIMING) refuse(Status::INVALID_VALUE, "the stand-in's events have no time");
        *event = events.add(Event{});
    });
}

int cuEventDestroy_v2(void* event) {
    return releasingCall(__func__, [&] { events.remove(event); });
}

int cuEventRecord(void* event, void* handle) {
    return driverCall(__func__, [&] {
        std::shared_ptr<Stream> stream = streams()[handle];
        bool captured = isCapturing(handle);
        *events[event] = {stream, captured ? stream->forked : stream->started + stream->queued.size(), captured};
    });
}

int cuStreamWaitEvent(void* handle, void* awaited, unsigned flags) {
    return driverCall(__func__, [&] {
        Event event = *events[awaited];
        Stream& waiter = *streams()[handle];
        if (flags != 0 || !event.stream) refuse(Status::INVALID_VALUE, "unknown flags, or an event without a mark");
        if (event.captured) return waitInCapture(waiter, event);
        if (isCapturing(handle)) {
            waiter.capture().ruined = true;
            refuse(Status::STREAM_CAPTURE_ISOLATION, "a capture cannot wait for work outside it");
        }
        waiter.queued.push_back([event] { event.stream->drain(event.place); });
    });
}
}

}  // namespace standin
