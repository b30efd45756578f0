#pragma once

#include <fmt/format.h>
#include <pixelcrypt/status.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace pxc {

class Error : public std::runtime_error {
 public:
  Error(pxc_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  pxc_status status() const { return status_; }

 private:
  pxc_status status_;
};

template <typename... Args>
[[noreturn]] void fail(pxc_status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

// For clean-up in destructors, where a lost device must not end the program.
template <typename Action>
void bestEffort(Action&& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
  }
}

}  // namespace pxc
