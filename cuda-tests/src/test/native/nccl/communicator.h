// Ranks meet in a folder, which serves threads and processes alike. A message is a file.
#pragma once

#include <vector>

#include "../gpu/gpu.h"

namespace standin::nccl {

enum Result { UNHANDLED_CUDA_ERROR = 1, SYSTEM_ERROR = 2, INVALID_ARGUMENT = 4, INVALID_USAGE = 5 };

struct Communicator {
    std::string folder;
    int ranks, rank, device;
    // Messages so far, for each peer.
    std::vector<long> sent, received;
    bool aborted = false;
    bool warm = false;
    bool connecting = false;
    // Each captured call has a copy.
    std::shared_ptr<int> graphs = std::make_shared<int>();

    void send(int peer, const std::string& message);

    // Waits for it, and gives nothing once the communicator is aborted.
    std::string receive(int peer);
};

Handles<Communicator>& communicators();

int libraryCall(const char* function, const Work& body);

}  // namespace standin::nccl
