// Follows a kernel's source, and describes its entry point to the driver.
#pragma once

#include "runtime.h"

extern "C" [[gnu::visibility("hidden")]] char __bss_start[], _end[];

namespace standin {

template <class T>
constexpr char LETTER = sizeof(T) == 8 ? 'l' : 'i';

template <class T>
constexpr char LETTER<T*> = 'p';

template <auto kernel>
struct Entry;

template <class... Parameters, void (*kernel)(Parameters...)>
struct Entry<kernel> {
    static_assert(((sizeof(Parameters) == 4 || sizeof(Parameters) == 8) && ...), "a parameter has 32 or 64 bits");

    static constexpr char LETTERS[] = {LETTER<Parameters>..., 0};

    // Braces evaluate from left to right, which the arguments of a plain call need not.
    struct Call {
        Call(Parameters... values) { kernel(values...); }
    };

    static void invoke([[maybe_unused]] const Argument* arguments) { Call{bitCast<Parameters>(*arguments++)...}; }
};

}  // namespace standin

static_assert(THREADS > 0 && THREADS % 32 == 0 && THREADS <= 1024, "a block is 1 to 32 whole warps");

extern "C"
    [[gnu::visibility("default")]] const standin::KernelImage standInKernel = {STAND_IN_NAME,
                                                                               THREADS,
                                                                               __CUDA_ARCH__ / 10,
                                                                               standin::Entry<&STAND_IN_ENTRY>::LETTERS,
                                                                               standin::Entry<&STAND_IN_ENTRY>::invoke,
                                                                               __bss_start,
                                                                               _end};
