// Runs a plan.
#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "descriptors.h"

namespace standin::cudnn {
namespace {

// The first engine for a chunk reads whole tiles of keys, and gives those beyond the length a weight of zero.
constexpr int64_t TILE = 128;

uint16_t toHalf(float x) { return _cvtss_sh(x, _MM_FROUND_TO_NEAREST_INT); }

// An operand with its address.
template <class T>
struct Bound {
    Operand operand;
    T* start;

    // A run along the last axis. Outside the tensor or its allocation, the GPU faults.
    T* at(int64_t first = 0, int64_t second = 0, int64_t third = 0) const {
        int64_t index[] = {first, second, third}, offset = 0;
        for (int axis = 0; axis < 3; axis++) {
            if (index[axis] < 0 || index[axis] >= operand.sizes[axis]) {
                refuse(Status::ILLEGAL_ADDRESS, "index %ld is outside axis %d of cuDNN's tensor %ld", index[axis], axis,
                       operand.id);
            }
            offset += index[axis] * operand.strides[axis];
        }
        requireDeviceRange(start + offset, operand.sizes[3] * sizeof(T), "a tensor of cuDNN");
        return start + offset;
    }
};

using Halves = Bound<uint16_t>;

class Pack {
public:
    explicit Pack(const Descriptor& pack) : ids(pack.numbers.at(PACK_IDS)), pointers(pack.numbers.at(PACK_POINTERS)) {}

    template <class T>
    Bound<T> bind(const Operand& operand) {
        size_t i = std::find(ids.begin(), ids.end(), operand.id) - ids.begin();
        if (i == ids.size() || pointers[i] == 0) refuse(BAD_PARAM, "tensor %ld has no pointer", operand.id);
        if (pointers[i] % operand.alignment != 0)
            refuse(BAD_PARAM, "tensor %ld is not aligned as it promises", operand.id);
        used.insert(operand.id);
        return {operand, reinterpret_cast<T*>(pointers[i])};
    }

    void requireNoOthers() const {
        if (used.size() != ids.size()) refuse(BAD_PARAM, "the pack has an id twice, or one that is not in the graph");
    }

private:
    Numbers ids, pointers;
    std::set<int64_t> used;
};

// One call. Scalars are read now, and everything else when the stream gets there.
struct Execution {
    Attention plan;
    Halves queries, keys, values, output;
    Bound<int> keyPages, valuePages, queryCount, keyCount;
    float scale, paddingScore, futureScore;
    void* workspace;

    Execution(const Attention& plan, Pack& pack, void* workspace)
        : plan(plan),
          queries(pack.bind<uint16_t>(plan.queries)),
          keys(pack.bind<uint16_t>(plan.keys)),
          values(pack.bind<uint16_t>(plan.values)),
          output(pack.bind<uint16_t>(plan.output)),
          keyPages(pack.bind<int>(plan.keyPages)),
          valuePages(pack.bind<int>(plan.valuePages)),
          queryCount(pack.bind<int>(plan.queryCount)),
          keyCount(pack.bind<int>(plan.keyCount)),
          scale(*pack.bind<float>(plan.scale).start),
          paddingScore(*pack.bind<float>(plan.paddingScore).start),
          futureScore(*pack.bind<float>(plan.futureScore).start),
          workspace(workspace) {}

    int64_t headSize() const { return plan.queries.sizes[3]; }

    std::vector<float> gather(const Halves& cache, const Bound<int>& table, int64_t head, int64_t count) const {
        std::vector<float> rows(count * headSize());
        int64_t page = cache.operand.sizes[2];
        for (int64_t key = 0; key < count; key++) {
            const uint16_t* row = cache.at(*table.at(0, 0, key / page), head, key % page);
            std::transform(row, row + headSize(), &rows[key * headSize()],
                           [](uint16_t half) { return _cvtsh_ss(half); });
        }
        return rows;
    }

    void attend(int64_t head, int64_t row, int64_t length, int64_t position, const std::vector<float>& k,
                const std::vector<float>& v) const {
        int64_t size = headSize();
        const uint16_t* query = queries.at(0, head, row);
        std::vector<float> scores(k.size() / size, paddingScore), mixed(size);
        for (int64_t key = 0; key < length; key++) {
            bool future = plan.causal && key > position;
            float sum = 0;
            for (int64_t i = 0; i < size && !future; i++) sum += _cvtsh_ss(query[i]) * k[key * size + i];
            scores[key] = future ? futureScore : sum * scale;
        }
        float highest = *std::max_element(scores.begin(), scores.end()), total = 0;
        for (size_t key = 0; key < scores.size(); key++) {
            float weight = expf(scores[key] - highest), rounded = _cvtsh_ss(toHalf(weight));
            total += weight;
            for (int64_t i = 0; i < size; i++) mixed[i] += rounded * v[key * size + i];
        }
        std::transform(mixed.begin(), mixed.end(), output.at(0, head, row),
                       [&](float sum) { return toHalf(sum / total); });
    }

    void operator()() const {
        if (plan.lacksStatistics) refuse(Status::ILLEGAL_ADDRESS, "cuDNN's paged attention has no LOG and ADD");
        requireDeviceRange(workspace, workspaceBytes(plan), "cuDNN's workspace");
        memset(workspace, 0xff, workspaceBytes(plan));
        int64_t rows = *queryCount.at(), length = *keyCount.at(), group = plan.queries.sizes[1] / plan.keys.sizes[1];
        if (rows < 1 || length < rows)
            refuse(Status::ILLEGAL_ADDRESS, "cuDNN is given %ld queries and %ld keys", rows, length);
        // Half the keys, so that it is the fastest as well.
        if (plan.rank == 1 && setting("cudnnWrongEngine", 0)) length = (length + 1) / 2;
        int64_t capacity = plan.keyPages.sizes[2] * plan.keys.sizes[2];
        int64_t read = plan.rank == 1 && plan.causal
                           ? std::max(length, std::min(capacity, (length + TILE - 1) / TILE * TILE))
                           : length;
        for (int64_t kvHead = 0; kvHead < plan.keys.sizes[1]; kvHead++) {
            std::vector<float> k = gather(keys, keyPages, kvHead, read), v = gather(values, valuePages, kvHead, read);
            for (int64_t head = kvHead * group; head < (kvHead + 1) * group; head++) {
                for (int64_t row = 0; row < rows; row++) attend(head, row, length, length - rows + row, k, v);
                for (int64_t row = rows; row < plan.output.sizes[2]; row++)
                    std::fill_n(output.at(0, head, row), headSize(), 0);
            }
        }
    }
};

}  // namespace

size_t workspaceBytes(const Attention&) { return setting("cudnnWorkspaceBytes", 4096); }

extern "C" int cudnnBackendExecute(void* handle, void* planHandle, void* packHandle) {
    return libraryCall(__func__, [&] {
        void* stream = libraries[handle]->stream;
        Descriptor& plan = finished(planHandle, EXECUTION_PLAN);
        const Descriptor& given = finished(packHandle, VARIANT_PACK);
        Pack pack(given);
        Execution execution(plan.attention, pack, reinterpret_cast<void*>(given.number(PACK_WORKSPACE)));
        pack.requireNoOthers();
        currentDevice();
        if (stream == nullptr) refuse(BAD_PARAM, "the handle has no stream");
        if (!plan.warm && isCapturing(stream)) forbidDuringCapture("a plan's first execution");
        plan.warm = true;
        enqueue(stream, execution);
    });
}

}  // namespace standin::cudnn
