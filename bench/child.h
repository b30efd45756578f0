// Another program, which the benchmark runs.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/file.h"

namespace pxc::bench {

// The path of one of the project's programs, which must be beside this one.
std::string siblingProgram(const std::string& name);

// The first word is looked for in PATH. It is killed if the benchmark ends first.
pid_t spawnChild(std::vector<std::string> words, const File& input, const File& output, const File& errors);
// False unless it exits with 0.
bool awaitChild(pid_t child);

}  // namespace pxc::bench
