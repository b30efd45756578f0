// An open file. It is unbuffered, so it leaves no copy of the data in this process.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/error.h"

namespace pxc {

// Throws PXC_ERROR_IO with errno's reason.
[[noreturn]] void failSystem(std::string_view action, std::string_view name);

class File {
 public:
  // Takes ownership of the descriptor. Error messages call the file `name`.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  static File open(const std::string& path, int flags, std::string name);
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  // Returns nullopt unless the file is a regular file.
  std::optional<uint64_t> size() const;
  // Returns a short count only at the end of the file.
  size_t read(MutableBytes to);
  void write(ByteView bytes);
  // These two leave the position alone, and may run on many threads at once.
  size_t readAt(uint64_t offset, MutableBytes to) const;
  void writeAt(uint64_t offset, ByteView bytes) const;
  void rewind();

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace pxc
