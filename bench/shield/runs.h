// Commands that are timed by the wall clock, from their start to their exit.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace pxc::bench {

using Command = std::vector<std::string>;

// A file in RAM, which a command can open by its path.
class MemoryFile {
 public:
  MemoryFile();
  static MemoryFile ofRandomBytes(uint64_t size);

  const File& file() const { return file_; }
  std::string path() const;
  std::string contents();

 private:
  File file_;
};

struct Timing {
  double seconds;  // the mean of the instances'
  std::string output;
};

// Runs `instances` copies at once. Throws unless all succeed with the same output.
Timing timeCommand(const Command& command, size_t instances = 1);

}  // namespace pxc::bench
