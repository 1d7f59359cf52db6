// What a compiled kernel and the stand-in GPU know of each other. Like its neighbours it includes no standard header,
// because every variant of every kernel would pay for it.
#pragma once

namespace standin {

struct Index {
    unsigned x, y, z;
};

// A place in a kernel's source.
struct Site {
    const char* file;
    int line;

    // As a default argument, the place of the call.
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, line};
    }
};

// A parameter of 32 bits is the low half.
using Argument = unsigned long long;

// What a "cubin" exports, under the name standInKernel.
struct KernelImage {
    const char* name;
    unsigned threads;
    int architecture;
    // A letter each: p for a pointer, l for 64 bits, i for 32.
    const char* parameters;
    void (*invoke)(const Argument* arguments);
    // The __shared__ variables.
    char* sharedStart;
    char* sharedEnd;
};

// The first bytes of `from`, or all of them and zeros.
template <class To, class From>
[[gnu::always_inline]] inline To bitCast(From from) {
    To to{};
    __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

#pragma GCC visibility push(default)

unsigned char* dynamicSharedMemory();
void noteInputsAwaited();

void blockBarrier(Site site);
void warpBarrier(unsigned lanes, Site site);
unsigned long long shuffle(unsigned lanes, unsigned long long bits, int sourceLane, Site site);
void loadMatrices(unsigned* fragments, const void* row, bool transposed, Site site);
void mma(float* c, const unsigned* a, unsigned long long b, bool half, Site site);

void startCopy(void* shared, const void* global, bool wanted, Site site);
void commitCopies();
void awaitCopies(int pendingGroups);

[[gnu::const]] unsigned toBfloats(float low, float high);
[[gnu::const]] unsigned toHalves(float low, float high);
[[gnu::const]] float fromHalf(unsigned short half);
[[gnu::const]] unsigned fmaBfloats(unsigned a, unsigned b, unsigned c);
[[gnu::const]] unsigned permuteBytes(unsigned low, unsigned high, unsigned selector);

#pragma GCC visibility pop

}  // namespace standin
