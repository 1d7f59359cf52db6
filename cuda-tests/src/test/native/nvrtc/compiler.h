#pragma once

#include <map>
#include <string>
#include <vector>

namespace standin {

struct Program {
    // Of the main file: the entry point's, and ".cu".
    std::string name;
    // Texts by their names, the main file among them.
    std::map<std::string, std::string> files;
    std::string log;
    std::string cubin;
};

// Sets the program's cubin to a shared object, or its log to the reason why not. Any thread may call it.
bool compile(Program& program, const std::vector<std::string>& macroOptions);

}  // namespace standin
