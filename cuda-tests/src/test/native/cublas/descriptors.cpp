#include "descriptors.h"

#include <cstring>

namespace standin::cublas {
namespace {

template <class T>
void assign(T& attribute, const void* value, size_t bytes) {
    if (bytes != sizeof(T)) refuse(INVALID_VALUE, "the attribute has %zu bytes, not %zu", sizeof(T), bytes);
    memcpy(&attribute, value, bytes);
}

const char* statusName(int status) {
    switch (status) {
        case 0: return "CUBLAS_STATUS_SUCCESS";
        case NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
        case ALLOC_FAILED: return "CUBLAS_STATUS_ALLOC_FAILED";
        case INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
        case EXECUTION_FAILED: return "CUBLAS_STATUS_EXECUTION_FAILED";
        case NOT_SUPPORTED: return "CUBLAS_STATUS_NOT_SUPPORTED";
        default: return "<unknown>";
    }
}

}  // namespace

extern "C" {

size_t cublasLtGetVersion() { return setting("cublasLtVersion", 130100); }

// With the stand-in's reason after it.
const char* cublasLtGetStatusName(int status) {
    thread_local char text[1024];
    const char* reason = reasonFor(status);
    snprintf(text, sizeof text, *reason == 0 ? "%s" : "%s [%s]", statusName(status), reason);
    return text;
}

int cublasLtCreate(void** library) {
    auto create = [&] {
        currentDevice();
        forbidDuringCapture("cublasLtCreate");
        *library = libraries.add(Library{false});
    };
    return call(__func__, create, NOT_INITIALIZED);
}

int cublasLtDestroy(void* library) {
    return libraryCall(__func__, [&] { libraries.remove(library); });
}

int cublasLtMatmulDescCreate(void** operation, int computeType, int scaleType) {
    constexpr int COMPUTE_32F = 68;
    return libraryCall(__func__, [&] {
        if (computeType != COMPUTE_32F || scaleType != R_32F)
            refuse(NOT_SUPPORTED, "the stand-in computes and scales in F32");
        *operation = operations.add(Operation{});
    });
}

int cublasLtMatmulDescSetAttribute(void* handle, int attribute, const void* value, size_t bytes) {
    enum { TRANSA = 3, EPILOGUE = 7, BIAS_POINTER = 8 };
    return libraryCall(__func__, [&] {
        Operation& operation = *operations[handle];
        switch (attribute) {
            case TRANSA: return assign(operation.transposeA, value, bytes);
            case EPILOGUE: return assign(operation.epilogue, value, bytes);
            case BIAS_POINTER: return assign(operation.bias, value, bytes);
            default: refuse(INVALID_VALUE, "the stand-in does not know attribute %d", attribute);
        }
    });
}

int cublasLtMatmulDescDestroy(void* operation) {
    return libraryCall(__func__, [&] { operations.remove(operation); });
}

int cublasLtMatrixLayoutCreate(void** layout, int type, int64_t rows, int64_t columns, int64_t stride) {
    return libraryCall(__func__, [&] {
        if (type != R_32F && type != R_16BF) refuse(NOT_SUPPORTED, "the stand-in does not know type %d", type);
        if (rows < 1 || columns < 1 || stride < rows || columns > INT32_MAX || stride > INT32_MAX) {
            refuse(INVALID_VALUE, "no matrix is %ld x %ld with a leading dimension of %ld", rows, columns, stride);
        }
        *layout = layouts.add(Layout{type, size_t(rows), size_t(columns), size_t(stride)});
    });
}

int cublasLtMatrixLayoutDestroy(void* layout) {
    return libraryCall(__func__, [&] { layouts.remove(layout); });
}

int cublasLtMatmulPreferenceCreate(void** preference) {
    return libraryCall(__func__, [&] { *preference = preferences.add(Preference{}); });
}

int cublasLtMatmulPreferenceSetAttribute(void* handle, int attribute, const void* value, size_t bytes) {
    enum { MAX_WORKSPACE_BYTES = 1, REDUCTION_SCHEME_MASK = 3 };
    return libraryCall(__func__, [&] {
        Preference& preference = *preferences[handle];
        switch (attribute) {
            case MAX_WORKSPACE_BYTES: return assign(preference.workspaceBytes, value, bytes);
            case REDUCTION_SCHEME_MASK: return assign(preference.reductionSchemes, value, bytes);
            default: refuse(INVALID_VALUE, "the stand-in does not know attribute %d", attribute);
        }
    });
}

int cublasLtMatmulPreferenceDestroy(void* preference) {
    return libraryCall(__func__, [&] { preferences.remove(preference); });
}
}

}  // namespace standin::cublas
