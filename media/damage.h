// A place where an input is damaged or cut off.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace pxc::media {

template <typename T>
struct Extent {
  T from;
  T to;
};

struct Damage {
  enum class Kind { Corrupt, CutOff };

  Kind kind;
  std::string cause;
  // Each extent is set only if it is known.
  std::optional<Extent<uint64_t>> bytes{};
  std::optional<Extent<int64_t>> microseconds{};
};

// A handler throws to end the reading. If it returns, the reading goes on with what is intact.
using DamageHandler = std::function<void(const Damage&)>;

}  // namespace pxc::media
