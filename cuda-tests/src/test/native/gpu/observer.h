// What the double of CUPTI is told, under the one lock.
#pragma once

#include "gpu.h"

namespace standin {

struct Interval {
    uint64_t start, end;
};

// Where and why a job ran. Within a graph, the correlation id and the stream are those of its launch.
struct Origin {
    int device;
    void* stream;
    uint32_t correlation;
    // Its place in a graph, or -1.
    int node;
};

struct Observer {
    virtual void called(const char* function, uint32_t correlation, Interval time) = 0;
    virtual void ran(const Job& job, const Origin& origin, Interval time) = 0;
    virtual void waited(const Origin& origin, Interval time) = 0;
};

// Or nullptr. Correlation ids start anew with each.
void observeWith(Observer* observer);
Observer* observer();

// Starts a call, and gives the id of the current one.
uint32_t nextCorrelation();
uint32_t correlation();

// Of the wall clock, as CUPTI's are.
uint64_t nowNanos();

// Whether no stream has work queued or is being captured.
bool isIdle();

}  // namespace standin
