// A line of text that needs no heap. What does not fit is dropped.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pxc::shield {

// The negative result of a system call.
struct Cause {
  long error;
};

class Text {
 public:
  constexpr Text() = default;
  template <typename... Parts>
  explicit Text(const Parts&... parts) {
    (add(parts), ...);
  }

  std::string_view view() const { return {letters_.data(), size_}; }
  const char* terminated() const { return letters_.data(); }
  bool empty() const { return size_ == 0; }
  // Behind the program's name, in one write, and with '?' for all but printable ASCII.
  void report(int descriptor) const;

 private:
  void add(std::string_view text);
  void add(const Text& text) { add(text.view()); }
  void add(uint64_t number);
  void add(Cause cause);

  std::array<char, 600> letters_{};
  size_t size_ = 0;
};

}  // namespace pxc::shield
