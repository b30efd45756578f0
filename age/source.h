// Where bytes come from and go to.
#pragma once

#include <functional>

#include "base/bytes.h"

namespace pxc::age {

// Fills the buffer, and returns a short count only at the end.
using Source = std::function<size_t(MutableBytes)>;
// Reads as a Source does, but at any offset and on many threads at once.
using RandomSource = std::function<size_t(uint64_t offset, MutableBytes)>;
using Sink = std::function<void(ByteView)>;

// The bytes must outlive the source.
Source sourceOf(ByteView bytes);

// Reads lines and then bytes from one source. It never reads past the end, at which a terminal would wait
// again. A view is valid until the next call.
class BufferedSource {
 public:
  static constexpr size_t kMaxLineSize = 64 * kKiB;

  explicit BufferedSource(Source source) : source_(std::move(source)), buffer_(kMaxLineSize, '\0') {}

  // Returns the next bytes without taking them. There are fewer only at the end.
  std::string_view peek(size_t size);
  // Takes a line with its line feed. That is missing only at the end, or if the line is past the limit.
  std::string_view line();
  // Takes any spaces, tabs and line ends, up to a limit of 4 KiB.
  void skipBlanks();
  size_t read(MutableBytes to);
  // Counts the bytes that have been taken.
  uint64_t position() const { return fetched_ - held().size(); }

 private:
  std::string_view held() const { return std::string_view(buffer_).substr(start_, end_ - start_); }
  size_t fetch(MutableBytes to);
  void refill();

  Source source_;
  std::string buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  uint64_t fetched_ = 0;
  bool hasEnded_ = false;
};

}  // namespace pxc::age
