// A line of text that needs no heap. What does not fit is dropped.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pxc::shield {

// The negative result of a system call.
struct SystemError {
  long error;
};

class Text {
 public:
  constexpr Text() = default;
  template <typename... Parts>
  explicit Text(const Parts&... parts) {
    (add(parts), ...);
  }

  std::string_view view() const { return {characters_.data(), size_}; }
  const char* terminated() const { return characters_.data(); }
  bool empty() const { return size_ == 0; }
  // Prints the text after the program's name in a single write. Anything but printable ASCII becomes '?'.
  void report(int descriptor) const;

 private:
  void add(std::string_view text);
  void add(const Text& text) { add(text.view()); }
  void add(uint64_t number);
  void add(SystemError cause);

  std::array<char, 600> characters_{};
  size_t size_ = 0;
};

}  // namespace pxc::shield
