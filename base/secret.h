#pragma once

#include <memory>

#include "base/bytes.h"

namespace pxc {

// Host memory for a secret: locked against swap, left out of core dumps, zero in a forked child, surrounded
// by guard pages, and wiped when destroyed.
class Secret {
 public:
  explicit Secret(size_t size);
  static Secret copyOf(ByteView bytes);

  MutableBytes bytes() { return {data_.get(), size_}; }
  ByteView view() const { return {data_.get(), size_}; }

 private:
  struct Release {
    size_t size;
    void operator()(uint8_t* data) const;
  };
  std::unique_ptr<uint8_t, Release> data_;
  size_t size_;
};

// Unlike memcpy, this leaves no run of the secret in vector registers, which signals and threads save to
// memory.
void copySecret(void* to, ByteView from);
void wipe(MutableBytes bytes);
// Excludes memory that a driver has already mapped and pinned from core dumps.
void excludeFromDumps(MutableBytes bytes);

}  // namespace pxc
