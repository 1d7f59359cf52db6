#include "region.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "gpu.h"

namespace standin {
namespace {

constexpr size_t GUARD_BYTES = 16 << 20;
constexpr size_t PATTERN_BYTES = 4 << 20;

size_t roundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// A file of 0xFF. Private mappings of it cost nothing until they are written.
int patternFile() {
    static const int file = [] {
        int created = memfd_create("stand-in-pattern", MFD_CLOEXEC);
        std::string pattern(PATTERN_BYTES, '\xff');
        if (write(created, pattern.data(), PATTERN_BYTES) != ssize_t(PATTERN_BYTES)) {
            refuse(Status::UNKNOWN, "the stand-in cannot make a file in memory: %m");
        }
        return created;
    }();
    return file;
}

bool isPattern(const char* from, const char* to) {
    return from == to || (*from == '\xff' && memcmp(from, from + 1, to - from - 1) == 0);
}

}  // namespace

Region::Region(size_t bytes, size_t alignment) : bytes(bytes), pagesBytes(roundUp(bytes, PAGE_BYTES)) {
    void* all =
        mmap(nullptr, pagesBytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED) refuse(Status::OUT_OF_MEMORY, "the stand-in cannot reserve addresses: %m");
    pages = static_cast<char*>(all) + GUARD_BYTES;
    start = pages + pagesBytes - roundUp(bytes, alignment);
    for (size_t done = 0; done < pagesBytes; done += PATTERN_BYTES) {
        if (mmap(pages + done, std::min(PATTERN_BYTES, pagesBytes - done), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, patternFile(), 0) == MAP_FAILED) {
            refuse(Status::OUT_OF_MEMORY, "the stand-in cannot map memory: %m");
        }
    }
}

Region::~Region() {
    mmap(pages, pagesBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
}

bool Region::isNear(const void* address) const {
    return address >= pages - GUARD_BYTES && address < pages + pagesBytes + GUARD_BYTES;
}

bool Region::marginsIntact() const { return isPattern(pages, start) && isPattern(start + bytes, pages + pagesBytes); }

}  // namespace standin
