#include "shield/common/settings.h"

#include <algorithm>
#include <charconv>

namespace pxc::shield {

Text Settings::encoded() const {
  return Text(kSettingsPrefix, window, ",", idleMilliseconds, ",", shieldsStacks ? "1," : "0,",
              mayMove ? "1," : "0,", printsStatistics ? "1," : "0,", daemonUser, ",", socket.data());
}

std::optional<Settings> Settings::decode(std::string_view entry) {
  if (!entry.starts_with(kSettingsPrefix)) return std::nullopt;
  const char* next = entry.begin() + kSettingsPrefix.size();
  std::array<uint32_t, 6> numbers{};
  for (uint32_t& number : numbers) {
    const auto [end, error] = std::from_chars(next, entry.end(), number);
    if (error != std::errc() || end == entry.end() || *end != ',') return std::nullopt;
    next = end + 1;
  }
  Settings settings{numbers[0], numbers[1], numbers[2] != 0, numbers[3] != 0, numbers[4] != 0, numbers[5]};
  if (settings.window < kMinWindow || settings.window > kMaxWindow || settings.idleMilliseconds == 0 ||
      entry.end() - next >= std::ssize(settings.socket))
    return std::nullopt;
  std::copy(next, entry.end(), settings.socket.begin());
  return settings;
}

const char* findEntry(const char* const* environment, std::string_view prefix) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with(prefix)) return *environment;
  }
  return nullptr;
}

}  // namespace pxc::shield
