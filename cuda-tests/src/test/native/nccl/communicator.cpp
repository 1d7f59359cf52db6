// Versions, errors, and the life of a communicator.
#include "communicator.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace standin::nccl {
namespace {

namespace files = std::filesystem;

struct UniqueId {
    char folder[128];
};

thread_local char lastError[1024];

std::string messageFile(const std::string& folder, int from, int to, long number) {
    return folder + "/" + std::to_string(from) + "-" + std::to_string(to) + "-" + std::to_string(number);
}

// The first rank to leave may take unread messages with it only if the job has failed.
void removeFolder(const Communicator& own) {
    std::error_code ignored;
    own.aborted ? (void)files::remove_all(own.folder, ignored) : (void)files::remove(own.folder, ignored);
}

int end(const char* function, void* handle, bool aborts) {
    return libraryCall(function, [&] {
        std::shared_ptr<Communicator> own = communicators()[handle];
        if (own->connecting) refuse(INVALID_USAGE, "another thread is inside a call");
        own->aborted |= aborts;
        waitUntil([&] { return own->graphs.use_count() == 1; });
        communicators().remove(handle);
        removeFolder(*own);
    });
}

}  // namespace

Handles<Communicator>& communicators() {
    static auto& all = *new Handles<Communicator>("communicators", INVALID_ARGUMENT);
    return all;
}

int libraryCall(const char* function, const Work& body) {
    int status = call(function, body, UNHANDLED_CUDA_ERROR);
    if (status != 0) snprintf(lastError, sizeof lastError, "%s", reasonFor(status));
    return status;
}

void Communicator::send(int peer, const std::string& message) {
    std::string file = messageFile(folder, rank, peer, sent[peer]++);
    std::ofstream(file + ".part", std::ios::binary) << message;
    std::error_code ignored;
    files::rename(file + ".part", file, ignored);
}

std::string Communicator::receive(int peer) {
    std::string file = messageFile(folder, peer, rank, received[peer]++);
    std::ifstream arrived;
    waitUntil([&] { return aborted || (arrived.open(file, std::ios::binary), arrived.is_open()); });
    if (aborted) return "";
    std::remove(file.c_str());
    return {std::istreambuf_iterator<char>(arrived), {}};
}

extern "C" {

int ncclGetVersion(int* version) {
    return libraryCall(__func__, [&] { *version = setting("ncclVersion", 22809); });
}

const char* ncclGetErrorString(int status) { return status == INVALID_USAGE ? "invalid usage" : "an error of NCCL"; }

const char* ncclGetLastError(void*) { return lastError; }

int ncclGetUniqueId(UniqueId* id) {
    return libraryCall(__func__, [&] {
        snprintf(id->folder, sizeof id->folder, "%s/lungo-nccl-XXXXXX", P_tmpdir);
        if (mkdtemp(id->folder) == nullptr) refuse(SYSTEM_ERROR, "the stand-in cannot make a folder: %m");
    });
}

int ncclCommInitRank(void** handle, int ranks, UniqueId id, int rank) {
    return libraryCall(__func__, [&] {
        if (rank < 0 || rank >= ranks || strstr(id.folder, "lungo-nccl-") == nullptr) {
            refuse(INVALID_ARGUMENT, "not a rank, or not an id of ncclGetUniqueId");
        }
        Communicator own{id.folder, ranks, rank, currentDevice(), std::vector<long>(ranks), std::vector<long>(ranks)};
        for (int peer = 0; peer < ranks; peer++) own.send(peer, std::to_string(own.device));
        std::map<std::string, int> users;
        for (int peer = 0; peer < ranks; peer++) users[own.receive(peer)]++;
        if (int(users.size()) < ranks) {
            removeFolder(own);
            refuse(INVALID_USAGE, "Duplicate GPU detected");
        }
        *handle = communicators().add(std::move(own));
    });
}

int ncclCommGetAsyncError(void* handle, int* status) {
    return libraryCall(__func__, [&] {
        communicators()[handle];
        *status = setting("ncclAsyncError", 0);
    });
}

int ncclCommRevoke(void* handle, int) {
    return libraryCall(__func__, [&] { communicators()[handle]->aborted = true; });
}

int ncclCommAbort(void* handle) { return end(__func__, handle, true); }

int ncclCommDestroy(void* handle) { return end(__func__, handle, false); }
}

}  // namespace standin::nccl
