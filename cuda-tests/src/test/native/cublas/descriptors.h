// The objects of libcublasLt.so.13.
#pragma once

#include "../gpu/gpu.h"

namespace standin::cublas {

constexpr int NOT_INITIALIZED = 1, ALLOC_FAILED = 3, INVALID_VALUE = 7, EXECUTION_FAILED = 13, NOT_SUPPORTED = 15;
constexpr int R_32F = 0, R_16BF = 14;
constexpr int OP_T = 1;
constexpr uint32_t EPILOGUE_DEFAULT = 1, EPILOGUE_BIAS = 4;

struct Library {
    bool warm;
};

struct Operation {
    int32_t transposeA = 0;
    uint32_t epilogue = EPILOGUE_DEFAULT;
    const float* bias = nullptr;
};

struct Layout {
    int type;
    size_t rows, columns, stride;

    size_t bytes() const { return ((columns - 1) * stride + rows) * (type == R_16BF ? 2 : 4); }
};

struct Preference {
    uint64_t workspaceBytes = 0;
    uint32_t reductionSchemes = 7;
};

inline Handles<Library> libraries("libraryObjects", NOT_INITIALIZED);
inline Handles<Operation> operations("libraryObjects", INVALID_VALUE);
inline Handles<Layout> layouts("libraryObjects", INVALID_VALUE);
inline Handles<Preference> preferences("libraryObjects", INVALID_VALUE);

inline int libraryCall(const char* function, const Work& body) { return call(function, body, EXECUTION_FAILED); }

}  // namespace standin::cublas
