// Lets many threads write a known count of bytes at a file's position.
#pragma once

#include "base/tmpfs_mapping.h"

namespace pxc {

class ParallelOutput : public NonCopyable {
 public:
  // A regular file's position moves past all the bytes at once.
  ParallelOutput(File& file, uint64_t size);

  // Whether one thread must write everything, in order, as to a pipe.
  bool needsOrder() const { return !start_; }
  void write(uint64_t offset, ByteView bytes);

 private:
  File& file_;
  std::optional<uint64_t> start_;
  std::unique_ptr<TmpfsMapping> mapping_;
};

}  // namespace pxc
