// How the functions of libcuda.so.1 begin.
#pragma once

#include "../gpu/machine.h"

namespace standin {

// 99 KB, the least of any supported GPU.
constexpr long SHARED_BYTES = 99 << 10;

// A call that needs cuInit, and a GPU that has not faulted.
int driverCall(const char* function, const Work& body);

// One that gives something back. After a fault it fails too, but does its work first, so that a reset leaves no leak.
int releasingCall(const char* function, const Work& body);

// Such as 90.
int architecture();

}  // namespace standin
