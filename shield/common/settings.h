// The settings that pixelcrypt-shield passes to its library, and that each program passes on through exec.
#pragma once

#include <optional>

#include "shield/common/text.h"

namespace pxc::shield {

constexpr std::string_view kSettingsPrefix = "PIXELCRYPT_SHIELD=";
constexpr std::string_view kPreloadPrefix = "LD_PRELOAD=";

// One instruction can read across two pages and write across two others.
constexpr uint32_t kMinWindow = 4;
constexpr uint32_t kMaxWindow = 65536;

struct Settings {
  uint32_t window;
  uint32_t idleMilliseconds;
  bool shieldsStacks;
  bool mayMove;  // if false, eviction works as on a kernel without UFFDIO_MOVE
  bool printsStatistics;
  uint32_t daemonUser;
  std::array<char, 108> socket;

  // Returns the settings as a NAME=VALUE environment entry.
  Text encoded() const;
  static std::optional<Settings> decode(std::string_view entry);
};

// Returns the first entry that starts with `prefix`, or null.
const char* findEntry(const char* const* environment, std::string_view prefix);

}  // namespace pxc::shield
