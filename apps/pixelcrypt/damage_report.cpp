#include "apps/pixelcrypt/damage_report.h"

#include <algorithm>

#include "apps/common/terminal.h"

namespace pxc::app {
namespace {

constexpr size_t kMaxListedPlaces = 20;
// Damage with the same cause is merged into one report while it recurs within this many microseconds.
constexpr int64_t kMaxMergeGap = 200000;

}  // namespace

std::string preciseTime(int64_t microseconds) {
  return fmt::format("{}.{}", clockTime(microseconds), std::max<int64_t>(microseconds, 0) / 100000 % 10);
}

void failWithSalvageHint(pxc_status status, std::string_view message) {
  fail(status, "{}; --salvage keeps the part that is intact", message);
}

std::string DamageReport::describe(const media::Damage& damage) const {
  std::string text = name_ + (damage.kind == media::Damage::Kind::CutOff ? " is cut off" : " is damaged");
  if (damage.microseconds) {
    const std::string from = preciseTime(damage.microseconds->from);
    const std::string to = preciseTime(damage.microseconds->to);
    text += from == to ? " near " + from : fmt::format(" between {} and {}", from, to);
  }
  if (const auto& bytes = damage.bytes) {
    text += bytes->from == bytes->to ? fmt::format(" (byte {})", bytes->from)
                                     : fmt::format(" (bytes {} to {})", bytes->from, bytes->to);
  }
  return fmt::format("{}: {}", text, damage.cause);
}

void DamageReport::refuse(const media::Damage& damage) const {
  failWithSalvageHint(damage.kind == media::Damage::Kind::CutOff ? PXC_ERROR_TRUNCATED : PXC_ERROR_MISSING,
                      describe(damage));
}

void DamageReport::add(const media::Damage& damage) {
  if (damage.kind == media::Damage::Kind::CutOff) {
    // One cut is detected in several ways. The container's report, which has a byte offset, is the fullest.
    if (!cut_ || (damage.bytes && !cut_->bytes)) cut_ = damage;
    return;
  }
  for (media::Damage& place : places_) {
    if (place.cause != damage.cause || !place.microseconds || !damage.microseconds) continue;
    auto& [from, to] = *place.microseconds;
    if (damage.microseconds->from - kMaxMergeGap > to || from - kMaxMergeGap > damage.microseconds->to)
      continue;
    from = std::min(from, damage.microseconds->from);
    to = std::max(to, damage.microseconds->to);
    if (place.bytes && damage.bytes) place.bytes->to = std::max(place.bytes->to, damage.bytes->to);
    return;
  }
  if (places_.size() < kMaxListedPlaces) return places_.push_back(damage);
  ++unlisted_;
}

void DamageReport::print(std::string_view outcome) const {
  for (const media::Damage& place : places_) warn(describe(place));
  if (unlisted_ > 0) warn(fmt::format("{} is damaged in {} more places", name_, unlisted_));
  if (cut_) warn(describe(*cut_));
  if (cut_ || !places_.empty()) warn(outcome);
}

}  // namespace pxc::app
