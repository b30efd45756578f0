#include "vk/video/forcing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "base/error.h"

namespace pxc::vk {

bool isForced(Forced path) {
  constexpr std::array<std::string_view, 7> kWords = {
      "layers", "distinct", "main-queue-copy", "no-status", "other-memory", "unfilled-gaps", "unchecked"};
  const char* setting = secure_getenv("PIXELCRYPT_VK_VIDEO");
  std::istringstream words(setting != nullptr ? setting : "");
  bool isNamed = false;
  for (std::string word; std::getline(words, word, ',');) {
    if (std::ranges::count(kWords, word) == 0)
      fail(PXC_ERROR_ARGUMENT, "PIXELCRYPT_VK_VIDEO takes only {}, with commas between",
           fmt::join(kWords, ", "));
    isNamed = isNamed || word == kWords.at(static_cast<size_t>(path));
  }
  return isNamed;
}

}  // namespace pxc::vk
