// Which attributes each descriptor takes, and what finalizing it does.
#include "descriptors.h"

#include <algorithm>
#include <cstring>

namespace standin::cudnn {
namespace {

// The first call for the heuristic's results announces more than the second gives.
constexpr int64_t ANNOUNCED_ENGINES = 4;
constexpr int64_t HEUR_MODE_A = 3;
constexpr int ANY_OPERATION = -1;

struct Rule {
    Kind owner;
    Attribute name;
    ValueType type;
    bool required;
    // What a descriptor that is given must be.
    int kind = TENSOR;
};

constexpr Rule RULES[] = {
    {TENSOR, BYTE_ALIGNMENT, TYPE_INT64, true},
    {TENSOR, DATA_TYPE, TYPE_DATA_TYPE, true},
    {TENSOR, DIMENSIONS, TYPE_INT64, true},
    {TENSOR, STRIDES, TYPE_INT64, true},
    {TENSOR, UNIQUE_ID, TYPE_INT64, true},
    {TENSOR, IS_VIRTUAL, TYPE_BOOLEAN, false},
    {TENSOR, IS_BY_VALUE, TYPE_BOOLEAN, false},
    {POINTWISE, POINTWISE_MODE, TYPE_POINTWISE_MODE, true},
    {POINTWISE, POINTWISE_MATH_PREC, TYPE_DATA_TYPE, true},
    {POINTWISE, POINTWISE_AXIS, TYPE_INT64, false},
    {OPERATION_POINTWISE, POINTWISE_SETTINGS, TYPE_DESCRIPTOR, true, POINTWISE},
    {OPERATION_POINTWISE, POINTWISE_X, TYPE_DESCRIPTOR, true},
    {OPERATION_POINTWISE, POINTWISE_B, TYPE_DESCRIPTOR, false},
    {OPERATION_POINTWISE, POINTWISE_T, TYPE_DESCRIPTOR, false},
    {OPERATION_POINTWISE, POINTWISE_Y, TYPE_DESCRIPTOR, true},
    {MATMUL, MATMUL_COMP_TYPE, TYPE_DATA_TYPE, true},
    {OPERATION_MATMUL, MATMUL_SETTINGS, TYPE_DESCRIPTOR, true, MATMUL},
    {OPERATION_MATMUL, MATMUL_A, TYPE_DESCRIPTOR, true},
    {OPERATION_MATMUL, MATMUL_B, TYPE_DESCRIPTOR, true},
    {OPERATION_MATMUL, MATMUL_C, TYPE_DESCRIPTOR, true},
    {OPERATION_MATMUL, MATMUL_M, TYPE_DESCRIPTOR, false},
    {OPERATION_MATMUL, MATMUL_N, TYPE_DESCRIPTOR, false},
    {OPERATION_MATMUL, MATMUL_K, TYPE_DESCRIPTOR, false},
    {REDUCTION, REDUCTION_OPERATOR, TYPE_REDUCTION_OPERATOR, true},
    {REDUCTION, REDUCTION_COMP_TYPE, TYPE_DATA_TYPE, true},
    {OPERATION_REDUCTION, REDUCTION_SETTINGS, TYPE_DESCRIPTOR, true, REDUCTION},
    {OPERATION_REDUCTION, REDUCTION_X, TYPE_DESCRIPTOR, true},
    {OPERATION_REDUCTION, REDUCTION_Y, TYPE_DESCRIPTOR, true},
    {OPERATION_PAGED_CACHE_LOAD, LOAD_CONTAINER, TYPE_DESCRIPTOR, true},
    {OPERATION_PAGED_CACHE_LOAD, LOAD_PAGE_TABLE, TYPE_DESCRIPTOR, true},
    {OPERATION_PAGED_CACHE_LOAD, LOAD_SEQUENCE, TYPE_DESCRIPTOR, true},
    {OPERATION_PAGED_CACHE_LOAD, LOAD_Y, TYPE_DESCRIPTOR, true},
    {OPERATIONGRAPH, GRAPH_HANDLE, TYPE_HANDLE, true},
    {OPERATIONGRAPH, GRAPH_OPS, TYPE_DESCRIPTOR, true, ANY_OPERATION},
    {ENGINEHEUR, HEUR_MODE, TYPE_HEUR_MODE, true},
    {ENGINEHEUR, HEUR_GRAPH, TYPE_DESCRIPTOR, true, OPERATIONGRAPH},
    {EXECUTION_PLAN, PLAN_HANDLE, TYPE_HANDLE, true},
    {EXECUTION_PLAN, PLAN_ENGINE_CONFIG, TYPE_DESCRIPTOR, false, ENGINECFG},
    {EXECUTION_PLAN, PLAN_JSON, TYPE_CHAR, false},
    {VARIANT_PACK, PACK_IDS, TYPE_INT64, true},
    {VARIANT_PACK, PACK_POINTERS, TYPE_VOID_PTR, true},
    {VARIANT_PACK, PACK_WORKSPACE, TYPE_VOID_PTR, true},
};

int64_t element(const void* values, int type, int64_t i) {
    switch (type) {
        case TYPE_BOOLEAN:
        case TYPE_CHAR: return static_cast<const uint8_t*>(values)[i];
        case TYPE_HANDLE:
        case TYPE_INT64:
        case TYPE_VOID_PTR:
        case TYPE_DESCRIPTOR: return static_cast<const int64_t*>(values)[i];
        default: return static_cast<const int32_t*>(values)[i];
    }
}

void setAttribute(Descriptor& descriptor, int name, int type, int64_t count, const void* values) {
    auto rule = std::find_if(std::begin(RULES), std::end(RULES),
                             [&](Rule each) { return each.owner == descriptor.kind && each.name == name; });
    if (descriptor.finalized) refuse(BAD_PARAM, "the descriptor is finalized already");
    if (rule == std::end(RULES))
        refuse(BAD_PARAM, "a descriptor of kind %d has no attribute %d", descriptor.kind, name);
    if (rule->type != type) refuse(BAD_PARAM, "the attribute has type %d, not %d", rule->type, type);
    bool isList = name == DIMENSIONS || name == STRIDES || name == GRAPH_OPS || name == PLAN_JSON || name == PACK_IDS ||
                  name == PACK_POINTERS;
    if (count < 1 || (count > 1 && !isList) || values == nullptr)
        refuse(BAD_PARAM, "the attribute cannot have %ld values", count);

    Numbers numbers;
    std::vector<std::shared_ptr<Descriptor>> others;
    for (int64_t i = 0; i < count; i++) {
        numbers.push_back(element(values, type, i));
        void* handle = reinterpret_cast<void*>(numbers.back());
        if (type == TYPE_HANDLE) libraries[handle];
        if (type != TYPE_DESCRIPTOR) continue;
        int kind = descriptors[handle]->kind;
        bool isOperation = kind == OPERATION_POINTWISE || kind == OPERATION_MATMUL || kind == OPERATION_REDUCTION ||
                           kind == OPERATION_PAGED_CACHE_LOAD;
        finished(handle, Kind(rule->kind == ANY_OPERATION && isOperation ? kind : rule->kind));
        others.push_back(descriptors[handle]);
    }
    descriptor.numbers[name] = numbers;
    if (!others.empty()) descriptor.others[name] = others;
}

void checkTensor(const Descriptor& tensor) {
    for (Attribute axes : {DIMENSIONS, STRIDES}) {
        const Numbers& numbers = tensor.numbers.at(axes);
        if (numbers.size() != 4 || *std::min_element(numbers.begin(), numbers.end()) < 1)
            refuse(BAD_PARAM, "a tensor needs four positive sizes and strides");
    }
    if (tensor.number(IS_VIRTUAL) && tensor.number(IS_BY_VALUE)) refuse(BAD_PARAM, "a virtual tensor has no value");
}

void finalizePlan(Descriptor& plan) {
    currentDevice();
    forbidDuringCapture("making a plan");
    if (plan.has(PLAN_JSON) == plan.has(PLAN_ENGINE_CONFIG))
        refuse(BAD_PARAM, "a plan needs either an engine or a serialised plan");
    if (plan.has(PLAN_ENGINE_CONFIG)) {
        plan.attention = plan.other(PLAN_ENGINE_CONFIG).attention;
        return;
    }
    const Numbers& bytes = plan.numbers.at(PLAN_JSON);
    if (bytes.size() != sizeof(Attention)) refuse(BAD_PARAM, "not a serialised plan");
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<uint8_t*>(&plan.attention));
    if (plan.attention.version != version())
        refuse(SERIALIZATION_VERSION_MISMATCH, "another version serialised the plan");
}

void finalize(Descriptor& descriptor) {
    if (descriptor.finalized) refuse(BAD_PARAM, "the descriptor is finalized already");
    for (Rule rule : RULES) {
        if (rule.owner == descriptor.kind && rule.required && !descriptor.has(rule.name))
            refuse(BAD_PARAM, "attribute %d is not set", rule.name);
    }
    if (descriptor.kind == TENSOR) checkTensor(descriptor);
    if (descriptor.kind == EXECUTION_PLAN) finalizePlan(descriptor);
    if (descriptor.kind == ENGINECFG) refuse(NOT_SUPPORTED, "only the stand-in's heuristic fills a configuration");
    if (descriptor.kind == ENGINEHEUR && descriptor.number(HEUR_MODE) != HEUR_MODE_A)
        refuse(NOT_SUPPORTED, "the stand-in knows only mode A");
    if (descriptor.kind == VARIANT_PACK &&
        descriptor.numbers[PACK_IDS].size() != descriptor.numbers[PACK_POINTERS].size()) {
        refuse(BAD_PARAM, "each id needs one pointer");
    }
    descriptor.finalized = true;
}

int64_t suggest(const Descriptor& heuristic, int64_t room, void** configurations) {
    if (room == 0) return ANNOUNCED_ENGINES;
    Attention attention{};
    if (!recognise(heuristic.other(HEUR_GRAPH), attention)) return 0;
    int64_t count = std::min(room, setting("cudnnEngines", 2));
    for (int64_t i = 0; i < count; i++) {
        Descriptor& configuration = *descriptors[configurations[i]];
        if (configuration.kind != ENGINECFG) refuse(BAD_PARAM, "results go into engine configurations");
        configuration.attention = attention;
        configuration.attention.rank = i + 1;
        configuration.finalized = true;
    }
    return count;
}

// Gives the count.
int64_t getAttribute(void* handle, int name, int type, int64_t room, void* values) {
    if (name == HEUR_RESULTS && type == TYPE_DESCRIPTOR)
        return suggest(finished(handle, ENGINEHEUR), room, static_cast<void**>(values));
    const Attention& attention = finished(handle, EXECUTION_PLAN).attention;
    if (name == PLAN_WORKSPACE_SIZE && type == TYPE_INT64 && room == 1) {
        *static_cast<int64_t*>(values) = workspaceBytes(attention);
        return 1;
    }
    if (name != PLAN_JSON || type != TYPE_CHAR || (room != 0 && room < int64_t(sizeof attention))) {
        refuse(BAD_PARAM, "the stand-in cannot give %ld values of type %d for attribute %d", room, type, name);
    }
    if (room != 0) memcpy(values, &attention, sizeof attention);
    return sizeof attention;
}

}  // namespace

Descriptor& finished(void* handle, Kind kind) {
    Descriptor& descriptor = *descriptors[handle];
    if (descriptor.kind != kind)
        refuse(BAD_PARAM, "a descriptor of kind %d is given for one of kind %d", descriptor.kind, kind);
    if (!descriptor.finalized) refuse(BAD_PARAM, "a descriptor of kind %d is used before it is finalized", kind);
    return descriptor;
}

extern "C" {

int cudnnBackendCreateDescriptor(int kind, void** handle) {
    return libraryCall(__func__, [&] {
        bool known = kind == ENGINECFG ||
                     std::any_of(std::begin(RULES), std::end(RULES), [&](Rule rule) { return rule.owner == kind; });
        if (!known) refuse(NOT_SUPPORTED, "the stand-in has no descriptor of kind %d", kind);
        *handle = descriptors.add(Descriptor{kind});
    });
}

int cudnnBackendSetAttribute(void* handle, int name, int type, int64_t count, const void* values) {
    return libraryCall(__func__, [&] { setAttribute(*descriptors[handle], name, type, count, values); });
}

int cudnnBackendFinalize(void* handle) {
    return libraryCall(__func__, [&] { finalize(*descriptors[handle]); });
}

int cudnnBackendGetAttribute(void* handle, int name, int type, int64_t room, int64_t* count, void* values) {
    return libraryCall(__func__, [&] { *count = getAttribute(handle, name, type, room, values); });
}

int cudnnBackendDestroyDescriptor(void* handle) {
    return libraryCall(__func__, [&] { descriptors.remove(handle); });
}
}

}  // namespace standin::cudnn
