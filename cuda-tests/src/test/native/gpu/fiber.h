// Threads of a block take turns on one thread of the system, each on a stack of its own. For x86-64 only.
#pragma once

namespace standin {

// A suspended fiber is its stack pointer.
using Fiber = void*;

// Prepares the fiber of this number to start at `entry`, which must not return.
Fiber startFiber(int number, void (*entry)());

extern "C" [[gnu::visibility("hidden")]] void switchFiber(Fiber* from, Fiber to);

}  // namespace standin
