// Recognises the composed attention. A tensor is spelled out as the formula that makes it, operation first and then its
// inputs, and compared word by word with the one formula that has engines.
#include <algorithm>
#include <sstream>

#include "descriptors.h"

namespace standin::cudnn {
namespace {

const Descriptor& resultOf(const Descriptor& operation) {
    return operation.other(operation.kind == OPERATION_POINTWISE   ? POINTWISE_Y
                           : operation.kind == OPERATION_MATMUL    ? MATMUL_C
                           : operation.kind == OPERATION_REDUCTION ? REDUCTION_Y
                                                                   : LOAD_Y);
}

std::string typeName(int64_t type) {
    return type == FLOAT ? "f32" : type == HALF ? "f16" : type == INT32 ? "i32" : type == BOOLEAN ? "bool" : "?";
}

// The operation, its precision and the type of its result, such as "div:f32:f16".
std::string word(const Descriptor& operation) {
    static const auto& modes = *new std::map<int64_t, std::string>{
        {0, "add"},  {1, "mul"},  {6, "div"},   {9, "sub"},     {13, "exp"},    {15, "log"},
        {303, "ge"}, {304, "lt"}, {400, "and"}, {501, "index"}, {601, "select"}};
    std::string result = ":" + typeName(resultOf(operation).number(DATA_TYPE));
    if (operation.kind == OPERATION_PAGED_CACHE_LOAD) return "load" + result;
    if (operation.kind == OPERATION_MATMUL) {
        std::string limits = std::string(operation.has(MATMUL_M) ? "M" : "") + (operation.has(MATMUL_N) ? "N" : "") +
                             (operation.has(MATMUL_K) ? "K" : "");
        return "matmul" + limits + ":" + typeName(operation.other(MATMUL_SETTINGS).number(MATMUL_COMP_TYPE)) + result;
    }
    if (operation.kind == OPERATION_REDUCTION) {
        const Descriptor& settings = operation.other(REDUCTION_SETTINGS);
        int64_t reduction = settings.number(REDUCTION_OPERATOR);
        return (reduction == 0   ? "sum:"
                : reduction == 3 ? "max:"
                                 : "?:") +
               typeName(settings.number(REDUCTION_COMP_TYPE)) + result;
    }
    const Descriptor& settings = operation.other(POINTWISE_SETTINGS);
    auto mode = modes.find(settings.number(POINTWISE_MODE));
    std::string axis = settings.has(POINTWISE_AXIS) ? std::to_string(settings.number(POINTWISE_AXIS)) : "";
    return (mode == modes.end() ? "?" : mode->second) + axis + ":" + typeName(settings.number(POINTWISE_MATH_PREC)) +
           result;
}

// A word of the pattern that starts with $ stands for one tensor with an address. One with @ names the result that
// follows.
struct Match {
    std::map<int64_t, const Descriptor*> makers;
    std::map<std::string, const Descriptor*> named;

    bool bind(const std::string& name, const Descriptor& tensor) {
        return named.emplace(name, &tensor).first->second == &tensor;
    }

    bool follows(const Descriptor& tensor, std::istream& pattern) {
        std::string expected;
        pattern >> expected;
        if (expected[0] == '@') return bind(expected, tensor) && follows(tensor, pattern);
        if (expected[0] == '$') return !tensor.number(IS_VIRTUAL) && bind(expected, tensor);
        auto maker = makers.find(tensor.number(UNIQUE_ID));
        if (maker == makers.end() || word(*maker->second) != expected) return false;
        for (Attribute input : {POINTWISE_X, POINTWISE_B, POINTWISE_T, MATMUL_A, MATMUL_B, MATMUL_M, MATMUL_N, MATMUL_K,
                                REDUCTION_X, LOAD_CONTAINER, LOAD_PAGE_TABLE, LOAD_SEQUENCE}) {
            if (maker->second->has(input) && !follows(maker->second->other(input), pattern)) return false;
        }
        return true;
    }

    // Whether some operation's result is this formula.
    bool finds(const std::string& formula) {
        for (auto [id, maker] : makers) {
            Match attempt = *this;
            std::istringstream pattern(formula);
            if (attempt.follows(resultOf(*maker), pattern)) {
                named = attempt.named;
                return true;
            }
        }
        return false;
    }

    bool is(const char* name, DataType type, const Numbers& sizes, int unitAxis = 3) const {
        const Descriptor& tensor = *named.at(name);
        return tensor.number(DATA_TYPE) == type && tensor.numbers.at(DIMENSIONS) == sizes &&
               tensor.numbers.at(STRIDES)[unitAxis] == 1;
    }

    bool isScalar(const char* name) const {
        return is(name, FLOAT, {1, 1, 1, 1}) && named.at(name)->number(IS_BY_VALUE);
    }

    Operand operand(const char* name) const {
        const Descriptor& tensor = *named.at(name);
        Operand operand{tensor.number(UNIQUE_ID), tensor.number(BYTE_ALIGNMENT), {}, {}};
        std::copy_n(tensor.numbers.at(DIMENSIONS).begin(), 4, operand.sizes);
        std::copy_n(tensor.numbers.at(STRIDES).begin(), 4, operand.strides);
        return operand;
    }
};

struct Formula {
    std::string output, statistics;

    explicit Formula(bool causal) {
        std::string s =
            " mul:f32:f32 @scores matmulMN:f32:f32 $q @k load:f16 $keys $keyPages $keyCount $queryCount $keyCount $scale ";
        s = " select:f32:f32" + s + "$padding and:bool:bool lt:bool:bool index2:i32:i32" + s +
            "$queryCount lt:bool:bool index3:i32:i32" + s + "$keyCount ";
        if (causal) {
            s = " select:f32:f32" + s + "$future ge:bool:bool sub:i32:i32 add:i32:i32 index2:f32:i32" + s +
                "$keyCount $queryCount index3:f32:i32" + s;
        }
        std::string highest = " @highest max:f32:f32" + s, weights = " exp:f32:f32 sub:f32:f32" + s + highest,
                    total = " @total sum:f32:f32" + weights;
        output = "@output matmulMK:f32:f16 @weights div:f32:f16" + weights + total +
                 "@v load:f16 $values $valuePages $keyCount $queryCount $keyCount";
        statistics = "add:f32:f32" + highest + "log:f32:f32" + total;
    }
};

bool shapesAgree(const Match& match, bool causal) {
    Operand q = match.operand("$q"), cache = match.operand("$keys");
    int64_t heads = q.sizes[1], rows = q.sizes[2], size = q.sizes[3], kvHeads = cache.sizes[1], page = cache.sizes[2];
    int64_t keys = match.operand("@v").sizes[2];
    Numbers pool = {cache.sizes[0], kvHeads, page, size}, table = {1, 1, (keys + page - 1) / page, 1};
    return heads % kvHeads == 0 && size % 8 == 0 && !match.named.at("@output")->number(IS_VIRTUAL) &&
           match.is("$q", HALF, {1, heads, rows, size}) && match.is("@output", HALF, {1, heads, rows, size}) &&
           match.is("$keys", HALF, pool) && match.is("$values", HALF, pool) && match.is("$keyPages", INT32, table) &&
           match.is("$valuePages", INT32, table) && match.is("@k", HALF, {1, kvHeads, size, keys}, 2) &&
           match.is("@v", HALF, {1, kvHeads, keys, size}) && match.is("@scores", FLOAT, {1, heads, rows, keys}) &&
           match.is("@weights", HALF, {1, heads, rows, keys}) && match.is("@highest", FLOAT, {1, heads, rows, 1}) &&
           match.is("@total", FLOAT, {1, heads, rows, 1}) && match.is("$queryCount", INT32, {1, 1, 1, 1}) &&
           match.is("$keyCount", INT32, {1, 1, 1, 1}) && match.isScalar("$scale") && match.isScalar("$padding") &&
           (!causal || match.isScalar("$future"));
}

}  // namespace

bool recognise(const Descriptor& graph, Attention& attention) {
    Match match;
    for (const auto& operation : graph.others.at(GRAPH_OPS)) {
        if (!match.makers.emplace(resultOf(*operation).number(UNIQUE_ID), operation.get()).second)
            refuse(BAD_PARAM, "two results have one id");
    }
    bool causal = match.finds(Formula(true).output);
    if ((!causal && !match.finds(Formula(false).output)) || !shapesAgree(match, causal)) return false;
    attention = {version(),
                 0,
                 causal,
                 !match.finds(Formula(causal).statistics),
                 match.operand("$q"),
                 match.operand("$keys"),
                 match.operand("$values"),
                 match.operand("@output"),
                 match.operand("$keyPages"),
                 match.operand("$valuePages"),
                 match.operand("$queryCount"),
                 match.operand("$keyCount"),
                 match.operand("$scale"),
                 match.operand("$padding"),
                 match.operand(causal ? "$future" : "$padding")};
    return true;
}

}  // namespace standin::cudnn
