#include "shield/common/text.h"

#include <sys/uio.h>

#include <charconv>
#include <cstring>

#include "shield/common/system_call.h"
#include "vault/protocol/text.h"

namespace pxc::shield {

void Text::add(std::string_view text) {
  const size_t count = std::min(text.size(), characters_.size() - 1 - size_);
  std::copy_n(text.begin(), count, characters_.begin() + size_);
  size_ += count;
}

void Text::add(uint64_t number) {
  std::array<char, 20> digits{};
  add(std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr));
}

void Text::add(SystemError cause) {
  const char* description = strerrordesc_np(static_cast<int>(-cause.error));
  add(description != nullptr ? description : "an unknown error");
}

void Text::report(int descriptor) const {
  const auto part = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  Text plain = *this;
  vault::makePlain({plain.characters_.data(), size_});
  const std::array parts = {part("pixelcrypt-shield: "), part(plain.view()), part("\n")};
  sys(SYS_writev, descriptor, parts.data(), parts.size());
}

}  // namespace pxc::shield
