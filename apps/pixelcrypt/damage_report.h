// How pack and unpack handle damaged input: they fail at the first damage, or salvage the rest and say what
// was lost.
#pragma once

#include <vector>

#include "base/error.h"
#include "media/damage.h"

namespace pxc::app {

// Formats a time as m:ss.t, or h:mm:ss.t.
std::string preciseTime(int64_t microseconds);
[[noreturn]] void failWithSalvageHint(pxc_status status, std::string_view message);

class DamageReport {
 public:
  explicit DamageReport(std::string name) : name_(std::move(name)) {}

  [[noreturn]] void refuse(const media::Damage& damage) const;
  void add(const media::Damage& damage);
  // If there was damage, warns of each place, and then adds `outcome`.
  void print(std::string_view outcome) const;

 private:
  std::string describe(const media::Damage& damage) const;

  std::string name_;
  std::vector<media::Damage> places_;
  uint64_t unlisted_ = 0;
  std::optional<media::Damage> cut_;
};

}  // namespace pxc::app
