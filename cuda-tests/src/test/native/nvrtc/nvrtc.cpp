// The functions of libnvrtc.so.13.
#include <cstring>

#include "../gpu/gpu.h"
#include "compiler.h"

namespace standin {
namespace {

constexpr int INVALID_INPUT = 3, INVALID_PROGRAM = 4, INVALID_OPTION = 5, COMPILATION = 6;
constexpr int OLDEST_ARCHITECTURE = 75;

Handles<Program> programs("programs", INVALID_PROGRAM);

// As g++ takes them.
std::vector<std::string> macrosOf(Program& program, int count, const char* const* options) {
    std::vector<std::string> macros;
    for (int i = 0; i < count; i++) {
        std::string option = options[i];
        int architecture;
        if (sscanf(options[i], "--gpu-architecture=sm_%d", &architecture) == 1 && architecture >= OLDEST_ARCHITECTURE) {
            macros.push_back("-D__CUDA_ARCH__=" + std::to_string(10 * architecture));
        } else if (option.rfind("-D", 0) == 0) {
            macros.push_back(option);
        } else if (option != "--std=c++17" && option != "--fmad=false") {
            program.log = "The stand-in does not take the option " + option;
            refuse(INVALID_OPTION, "%s", program.log.c_str());
        }
    }
    return macros;
}

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
    return call(__func__, [&] {
        long version = setting("nvrtcVersion", 13000);
        *major = version / 1000;
        *minor = version % 1000 / 10;
    });
}

const char* nvrtcGetErrorString(int status) {
    switch (status) {
        case 0: return "NVRTC_SUCCESS";
        case 1: return "NVRTC_ERROR_OUT_OF_MEMORY";
        case INVALID_INPUT: return "NVRTC_ERROR_INVALID_INPUT";
        case INVALID_PROGRAM: return "NVRTC_ERROR_INVALID_PROGRAM";
        case INVALID_OPTION: return "NVRTC_ERROR_INVALID_OPTION";
        case COMPILATION: return "NVRTC_ERROR_COMPILATION";
        default: return "NVRTC_ERROR unknown";
    }
}

int nvrtcCreateProgram(void** handle, const char* source, const char* name, int headerCount, const char* const* headers,
                       const char* const* headerNames) {
    return call(__func__, [&] {
        Program program{name, {{name, source}}, "", ""};
        for (int i = 0; i < headerCount; i++) program.files[headerNames[i]] = headers[i];
        for (const auto& [file, text] : program.files) {
            if (file.find('/') != std::string::npos)
                refuse(INVALID_INPUT, "the stand-in takes no folders in a file's name");
        }
        *handle = programs.add(std::move(program));
    });
}

int nvrtcDestroyProgram(void** handle) {
    return call(__func__, [&] { programs.remove(std::exchange(*handle, nullptr)); });
}

int nvrtcCompileProgram(void* handle, int optionCount, const char* const* options) {
    std::shared_ptr<Program> program;
    std::vector<std::string> macros;
    int status = call(__func__, [&] {
        program = programs[handle];
        macros = macrosOf(*program, optionCount, options);
    });
    // Outside the lock, so that several threads can compile at once.
    return status != 0 ? status : compile(*program, macros) ? 0 : COMPILATION;
}

int nvrtcGetProgramLogSize(void* program, size_t* bytes) {
    return call(__func__, [&] { *bytes = programs[program]->log.size() + 1; });
}

int nvrtcGetProgramLog(void* program, char* log) {
    return call(__func__, [&] { strcpy(log, programs[program]->log.c_str()); });
}

int nvrtcGetCUBINSize(void* program, size_t* bytes) {
    return call(__func__, [&] { *bytes = programs[program]->cubin.size(); });
}

int nvrtcGetCUBIN(void* program, char* cubin) {
    return call(__func__, [&] { programs[program]->cubin.copy(cubin, std::string::npos); });
}
}

}  // namespace standin
