// Primary contexts, and which one each thread of the system has.
#include "machine.h"

namespace standin {
namespace {

// A context's handle is the address of its count.
int holds[MAX_DEVICES];
thread_local int* currentHolds;

}  // namespace

void* retainContext(int device) {
    holds[device]++;
    countLive("contexts", 1);
    return &holds[device];
}

void releaseContext(int device) {
    if (holds[device] == 0) refuse(Status::INVALID_CONTEXT, "the context was released more often than retained");
    holds[device]--;
    countLive("contexts", -1);
}

void setCurrentContext(void* context) {
    if (context != nullptr && (context < holds || context >= holds + MAX_DEVICES)) {
        refuse(Status::INVALID_CONTEXT, "not a context");
    }
    currentHolds = static_cast<int*>(context);
}

int currentDevice() {
    if (currentHolds == nullptr) refuse(Status::INVALID_CONTEXT, "this thread has no current context");
    if (*currentHolds == 0) refuse(Status::CONTEXT_IS_DESTROYED, "this thread's context has been released");
    return int(currentHolds - holds);
}

}  // namespace standin
