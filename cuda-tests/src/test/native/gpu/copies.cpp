// cp.async. On a GPU the write may happen at any time up to the wait, so until then its place holds NaN: reading too
// early shows, and so does starting a copy over data that another thread still needs.
#include <cstring>

#include "block.h"

namespace standin {
namespace {

struct Copy {
    void* destination;
    int group;
    char bytes[16];
};

struct Copies {
    std::vector<Copy> pending;
    int committedGroups;
};

Copies* const copiesOf = new Copies[1024];

}  // namespace

void dropCopies(unsigned thread) {
    copiesOf[thread].pending.clear();
    copiesOf[thread].committedGroups = 0;
}

void startCopy(void* shared, const void* global, bool wanted, Site site) {
    if ((uintptr_t(shared) | uintptr_t(global)) % 16 != 0) {
        fail(Status::MISALIGNED_ADDRESS, "cp.async has a misaligned address at %s:%d", site.file, site.line);
    }
    if (!isShared(shared, 16) || isShared(global, 16)) {
        fail(Status::ILLEGAL_ADDRESS, "cp.async does not go from global to shared memory at %s:%d", site.file,
             site.line);
    }
    Copies& copies = copiesOf[running->index];
    Copy copy{shared, copies.committedGroups, {}};
    if (wanted) memcpy(copy.bytes, global, 16);
    memset(shared, 0xff, 16);
    copies.pending.push_back(copy);
}

void commitCopies() { copiesOf[running->index].committedGroups++; }

void awaitCopies(int pendingGroups) {
    Copies& copies = copiesOf[running->index];
    auto copy = copies.pending.begin();
    for (; copy != copies.pending.end() && copy->group < copies.committedGroups - pendingGroups; ++copy) {
        memcpy(copy->destination, copy->bytes, 16);
    }
    copies.pending.erase(copies.pending.begin(), copy);
}

}  // namespace standin
