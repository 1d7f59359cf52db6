#include "fiber.h"

#include "region.h"

// Only the registers that a callee must keep. swapcontext would also make a system call for the signal mask.
asm(R"(
    .pushsection .text
    .globl switchFiber
    .hidden switchFiber
    .type switchFiber, @function
switchFiber:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
    .popsection
)");

namespace standin {

Fiber startFiber(int number, void (*entry)()) {
    constexpr size_t STACK_BYTES = 256 << 10;
    constexpr int SAVED_REGISTERS = 6;
    static Region* stacks[1024];
    if (stacks[number] == nullptr) stacks[number] = new Region(STACK_BYTES, 16);
    // Staggered, or the tops of a warp's stacks would all compete for the same sets of the cache.
    auto* top = reinterpret_cast<void**>(stacks[number]->start + STACK_BYTES - number % 32 * 384);
    top[-1] = nullptr;
    top[-2] = reinterpret_cast<void*>(entry);
    return top - 2 - SAVED_REGISTERS;
}

}  // namespace standin
