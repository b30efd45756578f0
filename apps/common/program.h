// Start-up and exit handling that every program shares.
#pragma once

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace pxc::app {

// Runs the body with core dumps forbidden and descriptors 0 to 2 reserved. Reports any failure, and returns
// the exit status: 0 done, 1 failed, 2 wrong usage, 3 wrong or missing key or failed authentication.
int runProgram(const char* name, const std::function<void()>& body) noexcept;

// Returns false if it printed the help, the version or the like, and there is nothing more to do.
bool parseArguments(CLI::App& arguments, int argc, char** argv);

}  // namespace pxc::app
