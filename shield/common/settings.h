// What pixelcrypt-shield tells its library, and each program tells the next.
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
  bool mayMove;  // or else it evicts as on a kernel without UFFDIO_MOVE
  bool printsStatistics;
  uint32_t daemonUser;
  std::array<char, 108> socket;

  // As an entry of the environment.
  Text encoded() const;
  static std::optional<Settings> decode(std::string_view entry);
};

// The first entry that starts so, or null.
const char* findEntry(const char* const* environment, std::string_view prefix);

}  // namespace pxc::shield
