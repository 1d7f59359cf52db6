// The objects of libcudnn.so.9. Names are those of cudnn_graph.h, shortened.
#pragma once

#include <vector>

#include "../gpu/gpu.h"

namespace standin::cudnn {

constexpr int NOT_INITIALIZED = 1001, SERIALIZATION_VERSION_MISMATCH = 1003, BAD_PARAM = 2000, NOT_SUPPORTED = 3000,
              EXECUTION_FAILED = 5000;

enum DataType { FLOAT = 0, HALF = 2, INT32 = 4, BOOLEAN = 11 };

enum Kind {
    POINTWISE = 0,
    ENGINECFG = 3,
    ENGINEHEUR = 4,
    EXECUTION_PLAN = 5,
    OPERATION_POINTWISE = 13,
    OPERATIONGRAPH = 15,
    VARIANT_PACK = 16,
    TENSOR = 17,
    MATMUL = 18,
    OPERATION_MATMUL = 19,
    REDUCTION = 21,
    OPERATION_REDUCTION = 22,
    OPERATION_PAGED_CACHE_LOAD = 35,
};

enum Attribute {
    POINTWISE_MODE = 0,
    POINTWISE_MATH_PREC = 1,
    POINTWISE_AXIS = 9,
    HEUR_MODE = 200,
    HEUR_GRAPH = 201,
    HEUR_RESULTS = 202,
    PLAN_HANDLE = 400,
    PLAN_ENGINE_CONFIG = 401,
    PLAN_WORKSPACE_SIZE = 402,
    PLAN_JSON = 405,
    POINTWISE_SETTINGS = 750,
    POINTWISE_X = 751,
    POINTWISE_B = 752,
    POINTWISE_Y = 753,
    POINTWISE_T = 758,
    GRAPH_HANDLE = 800,
    GRAPH_OPS = 801,
    BYTE_ALIGNMENT = 900,
    DATA_TYPE = 901,
    DIMENSIONS = 902,
    STRIDES = 903,
    UNIQUE_ID = 906,
    IS_VIRTUAL = 907,
    IS_BY_VALUE = 908,
    PACK_IDS = 1000,
    PACK_POINTERS = 1001,
    PACK_WORKSPACE = 1003,
    MATMUL_COMP_TYPE = 1500,
    MATMUL_A = 1520,
    MATMUL_B = 1521,
    MATMUL_C = 1522,
    MATMUL_SETTINGS = 1523,
    MATMUL_M = 1525,
    MATMUL_N = 1526,
    MATMUL_K = 1527,
    REDUCTION_OPERATOR = 1600,
    REDUCTION_COMP_TYPE = 1601,
    REDUCTION_X = 1610,
    REDUCTION_Y = 1611,
    REDUCTION_SETTINGS = 1612,
    LOAD_CONTAINER = 1950,
    LOAD_Y = 1951,
    LOAD_SEQUENCE = 1952,
    LOAD_PAGE_TABLE = 1953,
};

enum ValueType {
    TYPE_HANDLE = 0,
    TYPE_DATA_TYPE = 1,
    TYPE_BOOLEAN = 2,
    TYPE_INT64 = 3,
    TYPE_VOID_PTR = 6,
    TYPE_HEUR_MODE = 8,
    TYPE_POINTWISE_MODE = 14,
    TYPE_DESCRIPTOR = 15,
    TYPE_REDUCTION_OPERATOR = 18,
    TYPE_CHAR = 24,
};

using Numbers = std::vector<int64_t>;

// A tensor that has an address.
struct Operand {
    int64_t id, alignment, sizes[4], strides[4];
};

// All that a plan knows. Its bytes are what is serialised.
struct Attention {
    int64_t version, rank;
    bool causal, lacksStatistics;
    Operand queries, keys, values, output, keyPages, valuePages, queryCount, keyCount, scale, paddingScore, futureScore;
};

struct Descriptor {
    int kind;
    bool finalized = false;
    std::map<int, Numbers> numbers{};
    std::map<int, std::vector<std::shared_ptr<Descriptor>>> others{};
    // Of an engine's configuration or a plan.
    Attention attention{};
    // Whether a plan has run.
    bool warm = false;

    bool has(Attribute name) const { return numbers.count(name) + others.count(name) != 0; }
    int64_t number(Attribute name) const { return has(name) ? numbers.at(name)[0] : 0; }
    const Descriptor& other(Attribute name) const { return *others.at(name)[0]; }
};

struct Library {
    void* stream;
};

inline Handles<Library> libraries("libraryObjects", NOT_INITIALIZED);
inline Handles<Descriptor> descriptors("libraryObjects", BAD_PARAM);

inline long version() { return setting("cudnnVersion", 91900); }

// Keeps the reason for cudnnGetLastErrorString.
int libraryCall(const char* function, const Work& body, int driverFailure = EXECUTION_FAILED);

// Refuses anything but a finalized descriptor of this kind.
Descriptor& finished(void* handle, Kind kind);

// Whether an operation graph is the composed, paged attention.
bool recognise(const Descriptor& graph, Attention& attention);

size_t workspaceBytes(const Attention& attention);

}  // namespace standin::cudnn
