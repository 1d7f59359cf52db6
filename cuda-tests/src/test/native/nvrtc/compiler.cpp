// Runs g++ on a kernel. Beside this library lie kernel/, with the headers, and cache/, with what has been compiled.
#include "compiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

namespace standin {
namespace {

using std::string;

constexpr const char* FLAGS[] = {"-std=c++17", "-O1", "-pipe", "-w", "-fmax-errors=5", "-mavx2", "-mfma",
                                 // The GPU's arithmetic, and CUDA's habit of casting pointers.
                                 "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fno-builtin",
                                 // Each check calls a handler of the stand-in's.
                                 "-fsanitize=alignment,bounds,shift-exponent", "-fno-sanitize-recover=all",
                                 // Nothing but __shared__ variables in .bss.
                                 "-nostdlib", "-fno-zero-initialized-in-bss", "-fno-threadsafe-statics",
                                 "-fno-gnu-unique", "-nostdinc", "-fno-exceptions", "-fno-asynchronous-unwind-tables",
                                 "-fno-stack-protector", "-fcf-protection=none", "-shared", "-fPIC", "-fno-plt",
                                 "-fvisibility=hidden", "-s", "-Wl,-z,defs"};

string ownFolder() {
    Dl_info info;
    dladdr(reinterpret_cast<void*>(&ownFolder), &info);
    string path = info.dli_fname;
    return path.substr(0, path.rfind('/'));
}

string readFile(const string& path) {
    string content;
    if (FILE* file = fopen(path.c_str(), "rbe")) {
        char chunk[1 << 14];
        while (size_t count = fread(chunk, 1, sizeof chunk, file)) content.append(chunk, count);
        fclose(file);
    }
    return content;
}

// A folder that is removed with the files that were named through it.
class Scratch {
public:
    explicit Scratch(const string& parent) : folder(parent + "/draft-XXXXXX") {
        mkdir(parent.c_str(), 0777);
        usable = mkdtemp(folder.data()) != nullptr;
    }

    ~Scratch() {
        for (const string& file : files) unlink(file.c_str());
        rmdir(folder.c_str());
    }

    string path(const string& name) { return files.emplace_back(folder + "/" + name); }

    void write(const string& name, const string& text) {
        FILE* file = usable ? fopen(path(name).c_str(), "wbe") : nullptr;
        usable = file != nullptr && (fputs(text.c_str(), file) >= 0) & (fclose(file) == 0);
    }

    bool usable;

private:
    string folder;
    std::vector<string> files;
};

bool succeeds(std::vector<string> command, const string& logFile) {
    std::vector<char*> words;
    for (string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, logFile.c_str(), O_WRONLY | O_CREAT, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = -1;
    while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

string hashOf(const Program& program, const std::vector<string>& macroOptions) {
    string all;
    for (const auto& [name, text] : program.files) all += name + '\0' + text + '\0';
    for (const string& option : macroOptions) all += option + '\0';
    return std::to_string(std::hash<string>()(all));
}

}  // namespace

bool compile(Program& program, const std::vector<string>& macroOptions) {
    string home = ownFolder();
    string entry = program.name.substr(0, program.name.rfind('.'));
    string cached = home + "/cache/" + entry + "-" + hashOf(program, macroOptions) + ".so";
    program.cubin = readFile(cached);
    if (!program.cubin.empty()) return true;

    Scratch scratch(home + "/cache");
    for (const auto& [name, text] : program.files) {
        // Without its own intrinsics.cuh, a kernel finds the stand-in's.
        if (name != "intrinsics.cuh") scratch.write(name, "#line 1 \"" + name + "\"\n" + text);
    }
    scratch.write("unit.cpp", "#include <builtins.h>\n#include \"" + program.name + "\"\n#define STAND_IN_ENTRY " +
                                  entry + "\n#define STAND_IN_NAME \"" + entry + "\"\n#include <entry.h>\n");
    if (!scratch.usable) {
        program.log = "The stand-in cannot write below " + home + "/cache.";
        return false;
    }
    string object = scratch.path("unit.so"), log = scratch.path("unit.log");
    std::vector<string> command{"g++", scratch.path("unit.cpp"), "-o", object, "-I" + home + "/kernel"};
    command.insert(command.end(), std::begin(FLAGS), std::end(FLAGS));
    command.insert(command.end(), macroOptions.begin(), macroOptions.end());
    command.insert(command.end(), {home + "/libstand-in.so", "-lm", "-lc"});
    if (!succeeds(command, log)) {
        program.log = readFile(log);
        if (program.log.empty()) program.log = "The stand-in cannot run g++.";
        return false;
    }
    program.cubin = readFile(object);
    rename(object.c_str(), cached.c_str());
    return true;
}

}  // namespace standin
