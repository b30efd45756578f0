// The input of a command that reads plain bytes.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

namespace pxc::app {

// "-" is standard input. Errors give `name` in place of the path, unless it is empty.
inline File openInput(const std::string& path, const std::string& name = "") {
  return path == "-" ? File(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input")
                     : File::open(path, O_RDONLY, name.empty() ? path : name);
}

// Progress through a file is counted in these.
inline double mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / kMiB; }

}  // namespace pxc::app
