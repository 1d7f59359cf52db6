// Versions, errors and handles.
#include <cstdio>

#include "descriptors.h"

namespace standin::cudnn {
namespace {

thread_local char lastError[1024];

}  // namespace

int libraryCall(const char* function, const Work& body, int driverFailure) {
    int status = call(function, body, driverFailure);
    if (status != 0) snprintf(lastError, sizeof lastError, "%s", reasonFor(status));
    return status;
}

extern "C" {

size_t cudnnGetVersion() {
    call(__func__, [] {});
    return version();
}

size_t cudnnGetCudartVersion() { return setting("cudnnCudaVersion", 13010); }

const char* cudnnGetErrorString(int status) {
    switch (status) {
        case 0: return "CUDNN_STATUS_SUCCESS";
        case NOT_INITIALIZED: return "CUDNN_STATUS_NOT_INITIALIZED";
        case SERIALIZATION_VERSION_MISMATCH: return "CUDNN_STATUS_SERIALIZATION_VERSION_MISMATCH";
        case BAD_PARAM: return "CUDNN_STATUS_BAD_PARAM";
        case NOT_SUPPORTED: return "CUDNN_STATUS_NOT_SUPPORTED";
        case EXECUTION_FAILED: return "CUDNN_STATUS_EXECUTION_FAILED";
        default: return "CUDNN_UNKNOWN_STATUS";
    }
}

// Reading it clears it.
void cudnnGetLastErrorString(char* message, size_t size) {
    snprintf(message, size, "%s", lastError);
    lastError[0] = 0;
}

int cudnnCreate(void** library) {
    auto create = [&] {
        currentDevice();
        forbidDuringCapture("cudnnCreate");
        *library = libraries.add(Library{nullptr});
    };
    return libraryCall(__func__, create, NOT_INITIALIZED);
}

int cudnnDestroy(void* library) {
    return libraryCall(__func__, [&] { libraries.remove(library); });
}

int cudnnSetStream(void* library, void* stream) {
    return libraryCall(__func__, [&] { libraries[library]->stream = stream; });
}
}

}  // namespace standin::cudnn
