// Start-up, errors, devices and contexts.
#include <cstdio>
#include <cstring>

#include "driver.h"

namespace standin {
namespace {

bool initialised;

int deviceCount() { return std::min<long>(setting("devices", 2), MAX_DEVICES); }

int checkedDevice(int device) {
    if (device < 0 || device >= deviceCount()) refuse(Status::INVALID_DEVICE, "there is no device %d", device);
    return device;
}

int deviceAttribute(int attribute) {
    enum { MULTIPROCESSOR_COUNT = 16, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, MAX_SHARED_MEMORY_OPTIN = 97 };
    switch (attribute) {
        case MULTIPROCESSOR_COUNT: return setting("processors", 8);
        case CAPABILITY_MAJOR: return architecture() / 10;
        case CAPABILITY_MINOR: return architecture() % 10;
        case MAX_SHARED_MEMORY_OPTIN: return SHARED_BYTES;
        default: refuse(Status::INVALID_VALUE, "the stand-in does not know attribute %d", attribute);
    }
}

const char* errorName(int status) {
    switch (status) {
        case 0: return "CUDA_SUCCESS";
#define X(name, code) \
    case code: return "CUDA_ERROR_" #name;
            STAND_IN_STATUSES(X)
#undef X
        default: return nullptr;
    }
}

}  // namespace

int architecture() { return setting("architecture", 90); }

int driverCall(const char* function, const Work& body) {
    return call(function, [&] {
        if (!initialised) refuse(Status::NOT_INITIALIZED, "cuInit has not been called");
        requireNoFault();
        body();
    });
}

int releasingCall(const char* function, const Work& body) {
    return call(function, [&] {
        body();
        requireNoFault();
    });
}

extern "C" {

int cuInit(unsigned flags) {
    return call(__func__, [&] {
        requireNoFault();
        if (flags != 0) refuse(Status::INVALID_VALUE, "the flags must be 0");
        if (deviceCount() == 0) refuse(Status::NO_DEVICE, "no device is detected");
        initialised = true;
    });
}

int cuDriverGetVersion(int* version) {
    return call(__func__, [&] { *version = setting("driverVersion", 13000); });
}

int cuGetErrorName(int status, const char** name) {
    *name = errorName(status);
    return *name == nullptr ? int(Status::INVALID_VALUE) : 0;
}

// Says more than the real one can: what exactly was wrong with the call or the kernel.
int cuGetErrorString(int status, const char** text) {
    *text = errorName(status) == nullptr ? nullptr : reasonFor(status);
    return *text == nullptr ? int(Status::INVALID_VALUE) : 0;
}

int cuDeviceGetCount(int* count) {
    return driverCall(__func__, [&] { *count = deviceCount(); });
}

int cuDeviceGet(int* device, int index) {
    return driverCall(__func__, [&] { *device = checkedDevice(index); });
}

int cuDeviceGetName(char* name, int bytes, int device) {
    return driverCall(__func__, [&] {
        checkedDevice(device);
        snprintf(name, bytes, "Lungo stand-in");
    });
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
    return driverCall(__func__, [&] {
        checkedDevice(device);
        *value = deviceAttribute(attribute);
    });
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
    return driverCall(__func__, [&] {
        checkedDevice(device);
        *bytes = totalBytes();
    });
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
    return driverCall(__func__, [&] { *context = retainContext(checkedDevice(device)); });
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    return releasingCall(__func__, [&] { releaseContext(checkedDevice(device)); });
}

int cuCtxSetCurrent(void* context) {
    return driverCall(__func__, [&] { setCurrentContext(context); });
}
}

}  // namespace standin
