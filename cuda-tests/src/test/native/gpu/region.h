#pragma once

#include <cstddef>

namespace standin {

constexpr size_t PAGE_BYTES = 4096;

// Memory that starts as 0xFF, which is NaN in every float type, and lies between guards. It ends as close to the
// second guard as its alignment allows. Its addresses are never used again, so a stale pointer faults.
class Region {
public:
    Region(size_t bytes, size_t alignment);
    Region(const Region&) = delete;
    ~Region();

    bool holds(const void* first, size_t count) const {
        size_t offset = static_cast<const char*>(first) - start;
        return offset <= bytes && count <= bytes - offset;
    }

    // Whether the address is in the region, its margins or its guards.
    bool isNear(const void* address) const;

    // Whether the bytes between the region and its guards are as they started.
    bool marginsIntact() const;

    char* start;
    const size_t bytes;

private:
    char* pages;
    const size_t pagesBytes;
};

}  // namespace standin
