// The driver's result codes, as cuda.h names them after CUDA_ERROR_.
#pragma once

#define STAND_IN_STATUSES(X)            \
    X(INVALID_VALUE, 1)                 \
    X(OUT_OF_MEMORY, 2)                 \
    X(NOT_INITIALIZED, 3)               \
    X(NO_DEVICE, 100)                   \
    X(INVALID_DEVICE, 101)              \
    X(INVALID_IMAGE, 200)               \
    X(INVALID_CONTEXT, 201)             \
    X(NO_BINARY_FOR_GPU, 209)           \
    X(INVALID_HANDLE, 400)              \
    X(ILLEGAL_STATE, 401)               \
    X(NOT_FOUND, 500)                   \
    X(ILLEGAL_ADDRESS, 700)             \
    X(CONTEXT_IS_DESTROYED, 709)        \
    X(MISALIGNED_ADDRESS, 716)          \
    X(LAUNCH_FAILED, 719)               \
    X(NOT_SUPPORTED, 801)               \
    X(STREAM_CAPTURE_UNSUPPORTED, 900)  \
    X(STREAM_CAPTURE_INVALIDATED, 901)  \
    X(STREAM_CAPTURE_UNJOINED, 904)     \
    X(STREAM_CAPTURE_ISOLATION, 905)    \
    X(STREAM_CAPTURE_WRONG_THREAD, 908) \
    X(UNKNOWN, 999)

namespace standin {

enum class Status {
#define X(name, code) name = code,
    STAND_IN_STATUSES(X)
#undef X
};

}  // namespace standin
