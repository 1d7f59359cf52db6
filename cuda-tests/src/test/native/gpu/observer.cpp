#include "observer.h"

#include <chrono>

namespace standin {
namespace {

Observer* currentObserver;
uint32_t currentCorrelation;

}  // namespace

void observeWith(Observer* observer) {
    currentObserver = observer;
    currentCorrelation = 0;
}

Observer* observer() { return currentObserver; }

uint32_t nextCorrelation() { return ++currentCorrelation; }

uint32_t correlation() { return currentCorrelation; }

uint64_t nowNanos() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

}  // namespace standin
