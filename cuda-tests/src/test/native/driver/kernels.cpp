// Modules and launches. A "cubin" is a shared object that the stand-in's NVRTC made.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "driver.h"

namespace standin {
namespace {

constexpr long DEFAULT_SHARED_BYTES = 48 << 10;

struct Code {
    const KernelImage* image;
    unsigned runs;

    long staticSharedBytes() const { return image->sharedEnd - image->sharedStart; }
};

// A module has one function, and both have the same handle.
struct Module {
    Code* code;
    int device;
    long allowedSharedBytes;
    bool unloaded;
    std::unique_ptr<Region> dynamicShared;
};

struct LaunchAttribute {
    int id;
    alignas(8) int value[16];
};

struct LaunchConfig {
    Index grid, block;
    unsigned sharedBytes;
    void* stream;
    const LaunchAttribute* attributes;
    unsigned attributeCount;
};

Handles<Module> modules("modules", Status::INVALID_HANDLE);

// Code stays loaded and its file open, because the loader knows a library by its path, and that has the file's number.
Code* load(const void* cubin) {
    static auto& loaded = *new std::map<std::string, Code>;
    auto* header = static_cast<const Elf64_Ehdr*>(cubin);
    if (strncmp(static_cast<const char*>(cubin), ELFMAG, SELFMAG) != 0 || header->e_machine != EM_X86_64) {
        refuse(Status::INVALID_IMAGE, "not a kernel that the stand-in compiled");
    }
    std::string bytes(static_cast<const char*>(cubin), header->e_shoff + header->e_shnum * header->e_shentsize);
    if (auto found = loaded.find(bytes); found != loaded.end()) return &found->second;
    int file = memfd_create("stand-in-kernel", MFD_CLOEXEC);
    if (write(file, bytes.data(), bytes.size()) != ssize_t(bytes.size())) {
        refuse(Status::UNKNOWN, "the stand-in cannot make a file in memory: %m");
    }
    void* library = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
    void* image = library == nullptr ? nullptr : dlsym(library, "standInKernel");
    if (image == nullptr) refuse(Status::INVALID_IMAGE, "%s", dlerror());
    return &(loaded[bytes] = {static_cast<const KernelImage*>(image), 0});
}

void checkLaunch(const LaunchConfig& config, const Module& module) {
    constexpr int PROGRAMMATIC_STREAM_SERIALIZATION = 6;
    const KernelImage& image = *module.code->image;
    auto [x, y, z] = config.grid;
    if (x == 0 || y == 0 || z == 0 || x > INT32_MAX || y > 65535 || z > 65535) {
        refuse(Status::INVALID_VALUE, "%s cannot have a grid of (%u, %u, %u)", image.name, x, y, z);
    }
    if (config.block.x != image.threads || config.block.y != 1 || config.block.z != 1) {
        refuse(Status::INVALID_VALUE, "%s was compiled for blocks of %u threads", image.name, image.threads);
    }
    if (config.sharedBytes > module.allowedSharedBytes) {
        refuse(Status::INVALID_VALUE, "%s asks for %u bytes of dynamic shared memory, and is allowed %ld", image.name,
               config.sharedBytes, module.allowedSharedBytes);
    }
    if (streams()[config.stream]->device != module.device) {
        refuse(Status::INVALID_HANDLE, "%s was loaded for another device than the stream's", image.name);
    }
    for (unsigned i = 0; i < config.attributeCount; i++) {
        if (config.attributes[i].id != PROGRAMMATIC_STREAM_SERIALIZATION || architecture() < 90) {
            refuse(Status::NOT_SUPPORTED, "this GPU has no launch attribute %d", config.attributes[i].id);
        }
    }
}

void runKernel(Module& module, Index grid, size_t sharedBytes, const std::vector<Argument>& arguments) {
    const KernelImage& image = *module.code->image;
    auto forEachPointer = [&](auto action) {
        for (size_t i = 0; i < arguments.size(); i++) {
            if (image.parameters[i] == 'p') action(bitCast<void*>(arguments[i]));
        }
    };
    if (module.unloaded) refuse(Status::LAUNCH_FAILED, "%s was unloaded before it ran", image.name);
    forEachPointer([&](void* pointer) { requireReachable(pointer, module.device, image.name); });
    if (!module.dynamicShared || module.dynamicShared->bytes != sharedBytes) {
        module.dynamicShared = std::make_unique<Region>(sharedBytes, 128);
    }
    run({&image, grid, module.dynamicShared.get(), arguments.data(), module.code->runs++ % 2 == 1});
    forEachPointer([&](void* pointer) { requireMarginsIntact(pointer, image.name); });
}

}  // namespace

extern "C" {

int cuModuleLoadData(void** module, const void* cubin) {
    return driverCall(__func__, [&] {
        int device = currentDevice();
        forbidDuringCapture("loading a module");
        Code* code = load(cubin);
        int compiledFor = code->image->architecture;
        if (compiledFor / 10 != architecture() / 10 || compiledFor > architecture()) {
            refuse(Status::NO_BINARY_FOR_GPU, "%s was compiled for sm_%d", code->image->name, compiledFor);
        }
        if (code->staticSharedBytes() > DEFAULT_SHARED_BYTES) {
            refuse(Status::INVALID_IMAGE, "%s has %ld bytes of static shared memory", code->image->name,
                   code->staticSharedBytes());
        }
        *module = modules.add(Module{code, device, DEFAULT_SHARED_BYTES - code->staticSharedBytes(), false, nullptr});
    });
}

int cuModuleUnload(void* module) {
    return releasingCall(__func__, [&] {
        currentDevice();
        forbidDuringCapture("unloading a module");
        modules.remove(module)->unloaded = true;
    });
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
    return driverCall(__func__, [&] {
        if (strcmp(name, modules[module]->code->image->name) != 0)
            refuse(Status::NOT_FOUND, "the module has no %s", name);
        *function = module;
    });
}

int cuFuncSetAttribute(void* function, int attribute, int value) {
    constexpr int MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
    return driverCall(__func__, [&] {
        Module& module = *modules[function];
        if (attribute != MAX_DYNAMIC_SHARED_SIZE_BYTES)
            refuse(Status::INVALID_VALUE, "the stand-in does not know attribute %d", attribute);
        if (value < 0 || value + module.code->staticSharedBytes() > SHARED_BYTES) {
            refuse(Status::INVALID_VALUE,
                   "%s has %ld bytes of static shared memory and asks for %d more, but a block has %ld",
                   module.code->image->name, module.code->staticSharedBytes(), value, SHARED_BYTES);
        }
        module.allowedSharedBytes = value;
    });
}

int cuLaunchKernelEx(const LaunchConfig* config, void* function, void** parameters, void** extra) {
    return driverCall(__func__, [&] {
        std::shared_ptr<Module> module = modules[function];
        checkLaunch(*config, *module);
        if (extra != nullptr) refuse(Status::INVALID_VALUE, "the stand-in takes no packed parameters");
        const char* letters = module->code->image->parameters;
        std::vector<Argument> arguments(strlen(letters));
        for (size_t i = 0; i < arguments.size(); i++) memcpy(&arguments[i], parameters[i], letters[i] == 'i' ? 4 : 8);
        enqueue(config->stream,
                [=, grid = config->grid, sharedBytes = config->sharedBytes] {
                    runKernel(*module, grid, sharedBytes, arguments);
                },
                {Job::KERNEL, config->sharedBytes, module->code->image->name, config->grid, config->block});
    });
}
}

}  // namespace standin
