// Runs child programs for the benchmark.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/file.h"

namespace pxc::bench {

// The path of one of the project's programs, which must be beside this one.
std::string siblingProgram(const std::string& name);

// Looks the first word up in PATH. The child is killed if the benchmark exits first.
pid_t spawnChild(std::vector<std::string> words, const File& input, const File& output, const File& errors);
// Returns true only if the child exits with status 0.
bool awaitChild(pid_t child);

}  // namespace pxc::bench
