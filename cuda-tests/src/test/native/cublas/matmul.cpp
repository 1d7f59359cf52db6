// The heuristic, its algorithms and the product itself.
#include <cstring>
#include <vector>

#include "descriptors.h"
#include "product.h"

namespace standin::cublas {
namespace {

constexpr uint64_t SEAL = 0x6e692d646e617473;
constexpr size_t OPERAND_ALIGNMENT = 256;

// The 64 opaque bytes.
struct Algorithm {
    uint64_t seal;
    // In the order of cublasLtMatmulAlgoConfigAttributes_t.
    int32_t id, tile, splits;
    int32_t unused[11];
};

constexpr Algorithm UNSPLIT[] = {{SEAL, 21, 15, 1, {}}, {SEAL, 23, 18, 1, {}}, {SEAL, 66, 20, 1, {}}};
constexpr Algorithm SPLIT = {SEAL, 66, 11, SPLITS, {}};
constexpr Algorithm WRONG = {SEAL, 98, 15, 1, {}};
constexpr Algorithm FAILING = {SEAL, 99, 15, 1, {}};

struct Suggestion {
    Algorithm algorithm;
    size_t workspaceBytes;
    int state;
    float waves;
    int reserved[4];
};
static_assert(sizeof(Algorithm) == 64 && sizeof(Suggestion) == 96);

const Algorithm& sealed(const Algorithm* algorithm) {
    if (algorithm == nullptr || algorithm->seal != SEAL)
        refuse(INVALID_VALUE, "not an algorithm that the heuristic gave");
    return *algorithm;
}

struct Problem {
    Operation operation;
    Layout a, b, c, d;

    Problem(void* ofOperation, void* ofA, void* ofB, void* ofC, void* ofD)
        : operation(*operations[ofOperation]), a(*layouts[ofA]), b(*layouts[ofB]), c(*layouts[ofC]), d(*layouts[ofD]) {
        if (operation.transposeA != OP_T || a.type != b.type || c.type != R_32F || d.type != R_32F ||
            (operation.epilogue != EPILOGUE_DEFAULT && operation.epilogue != EPILOGUE_BIAS)) {
            refuse(NOT_SUPPORTED,
                   "the stand-in needs A transposed and of B's type, C and D in F32, and at most a bias");
        }
        if (a.rows != b.rows || d.rows != a.columns || d.columns != b.columns || c.rows != d.rows ||
            c.columns != d.columns) {
            refuse(INVALID_VALUE, "the shapes do not agree");
        }
    }

    size_t workspaceBytes(const Algorithm& algorithm) const {
        return algorithm.splits == 1 ? 0 : algorithm.splits * d.rows * d.columns * sizeof(float);
    }
};

std::vector<Algorithm> offers(const Problem& problem, const Preference& preference) {
    std::vector<Algorithm> offered(std::begin(UNSPLIT), std::end(UNSPLIT));
    if (preference.reductionSchemes != 0 && problem.workspaceBytes(SPLIT) <= preference.workspaceBytes) {
        offered.insert(problem.d.columns <= 8 ? offered.begin() : offered.end(), SPLIT);
    }
    if (setting("cublasLtWrongAlgorithm", 0)) offered.insert(offered.begin(), WRONG);
    if (setting("cublasLtFailingAlgorithm", 0)) offered.insert(offered.begin(), FAILING);
    return offered;
}

void requireOperand(const void* start, size_t bytes, const char* what) {
    if (uintptr_t(start) % OPERAND_ALIGNMENT != 0)
        refuse(NOT_SUPPORTED, "%s is not aligned to %zu bytes", what, OPERAND_ALIGNMENT);
    try {
        requireDeviceRange(start, bytes, what);
    } catch (const Refusal& refusal) {
        refuse(INVALID_VALUE, "%s", refusal.reason.c_str());
    }
}

void requireOperands(const Problem& problem, const Product& product, void* workspace, size_t workspaceBytes) {
    requireOperand(product.a, problem.a.bytes(), "A");
    requireOperand(product.b, problem.b.bytes(), "B");
    requireOperand(product.d, problem.d.bytes(), "D");
    if (product.beta != 0) requireOperand(product.c, problem.c.bytes(), "C");
    if (problem.operation.epilogue == EPILOGUE_BIAS)
        requireOperand(product.bias, product.m * sizeof(float), "the bias");
    if (workspaceBytes != 0) requireOperand(workspace, workspaceBytes, "the workspace");
}

}  // namespace

extern "C" {

int cublasLtMatmulAlgoGetHeuristic(void* library, void* operation, void* a, void* b, void* c, void* d, void* preference,
                                   int wanted, Suggestion* suggestions, int* count) {
    return libraryCall(__func__, [&] {
        libraries[library];
        if (wanted < 1) refuse(INVALID_VALUE, "no suggestion is wanted");
        Problem problem(operation, a, b, c, d);
        *count = 0;
        for (const Algorithm& algorithm : offers(problem, *preferences[preference])) {
            if (*count < wanted) suggestions[(*count)++] = {algorithm, problem.workspaceBytes(algorithm), 0, 1, {}};
        }
    });
}

int cublasLtMatmulAlgoConfigGetAttribute(const Algorithm* given, int attribute, void* value, size_t bytes,
                                         size_t* written) {
    return libraryCall(__func__, [&] {
        const Algorithm& algorithm = sealed(given);
        int32_t attributes[] = {algorithm.id, algorithm.tile, algorithm.splits};
        if (attribute < 0 || attribute > 2) refuse(INVALID_VALUE, "the stand-in does not know attribute %d", attribute);
        if (bytes != 4 && (bytes != 0 || written == nullptr))
            refuse(INVALID_VALUE, "the attribute has 4 bytes, not %zu", bytes);
        if (bytes != 0) memcpy(value, &attributes[attribute], bytes);
        if (written != nullptr) *written = 4;
    });
}

int cublasLtMatmul(void* handle, void* operation, const float* alpha, const void* a, void* layoutA, const void* b,
                   void* layoutB, const float* beta, const float* c, void* layoutC, float* d, void* layoutD,
                   const Algorithm* given, float* workspace, size_t workspaceBytes, void* stream) {
    return libraryCall(__func__, [&] {
        Library& library = *libraries[handle];
        Problem problem(operation, layoutA, layoutB, layoutC, layoutD);
        Algorithm algorithm = sealed(given);
        const float* bias = problem.operation.epilogue == EPILOGUE_BIAS ? problem.operation.bias : nullptr;
        Product product{
            problem.a.type == R_16BF, problem.d.rows,   problem.d.columns, problem.a.rows,   a,      b,    c, bias, d,
            problem.a.stride,         problem.b.stride, problem.c.stride,  problem.d.stride, *alpha, *beta};
        currentDevice();
        requireOperands(problem, product, workspace, workspaceBytes);
        if (workspaceBytes < problem.workspaceBytes(algorithm)) {
            refuse(NOT_SUPPORTED, "the algorithm needs %zu bytes of workspace", problem.workspaceBytes(algorithm));
        }
        if (!library.warm && isCapturing(stream)) forbidDuringCapture("a handle's first product");
        if (algorithm.id == FAILING.id) refuse(EXECUTION_FAILED, "a test asked for an algorithm that fails");
        // Half the work, so that it is the fastest as well.
        if (algorithm.id == WRONG.id) product.k /= 2;
        library.warm = true;
        enqueue(stream, [=] {
            requireOperands(problem, product, workspace, workspaceBytes);
            algorithm.splits == 1 ? multiplyUnsplit(product) : multiplySplit(product, workspace);
        });
    });
}
}

}  // namespace standin::cublas
