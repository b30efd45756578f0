#include "codec/h264/damage_policy.h"

#include "base/error.h"

namespace pxc::h264 {
namespace {

// Noise can decode as one small picture, but not as this many in a row.
constexpr uint64_t kPicturesToTrustKey = 8;

std::string describeDamage(const Origin& origin, std::string_view reason) {
  return fmt::format("the picture at {:.3f} seconds cannot be decoded ({})",
                     static_cast<double>(origin.microseconds) / 1e6, reason);
}

}  // namespace

DamagePolicy::Evidence DamagePolicy::evidenceFor(const Origin& origin) const {
  const auto found = evidence_.find(origin.doubtedKey);
  return found != evidence_.end() ? found->second : Evidence{};
}

bool DamagePolicy::wantsSyntaxCheck(const Origin& origin) const {
  return needsSyntaxCheck_ && !origin.doubtedKey.empty() && !evidenceFor(origin).isWellFormed;
}

bool DamagePolicy::doubts(const Origin& origin) const {
  return wantsSyntaxCheck(origin) ||
         (!origin.doubtedKey.empty() && evidenceFor(origin).decoded < kPicturesToTrustKey);
}

void DamagePolicy::noteDamage(const Origin& origin, std::string_view reason) {
  if (doubts(origin)) {
    fail(PXC_ERROR_WRONG_KEY, "wrong key for key id {}, or a damaged file: {}", origin.doubtedKey,
         describeDamage(origin, reason));
  }
  noteConcealed(origin, reason);
}

void DamagePolicy::noteConcealed(const Origin& origin, std::string_view reason) {
  if (!firstDamage_) firstDamage_ = describeDamage(origin, reason);
}

}  // namespace pxc::h264
