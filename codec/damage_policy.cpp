#include "codec/damage_policy.h"

#include "base/error.h"

namespace pxc {
namespace {

// Noise can decode as one small picture, but not as this many in a row.
constexpr uint64_t kPicturesToTrustKey = 8;

std::string describeDamage(const SampleOrigin& origin, std::string_view reason) {
  return fmt::format("the picture at {:.3f} seconds cannot be decoded ({})",
                     static_cast<double>(origin.microseconds) / 1e6, reason);
}

}  // namespace

DamagePolicy::Evidence DamagePolicy::evidenceFor(const SampleOrigin& origin) const {
  const auto found = evidence_.find(origin.unverifiedKeyId);
  return found != evidence_.end() ? found->second : Evidence{};
}

bool DamagePolicy::wantsSyntaxCheck(const SampleOrigin& origin) const {
  return needsSyntaxCheck_ && !origin.unverifiedKeyId.empty() && !evidenceFor(origin).isWellFormed;
}

bool DamagePolicy::isKeyUnverified(const SampleOrigin& origin) const {
  return wantsSyntaxCheck(origin) ||
         (!origin.unverifiedKeyId.empty() && evidenceFor(origin).decoded < kPicturesToTrustKey);
}

void DamagePolicy::noteVerified(const SampleOrigin& origin) {
  evidence_[origin.unverifiedKeyId] = {kPicturesToTrustKey, true};
}

void DamagePolicy::noteDamage(const SampleOrigin& origin, std::string_view reason) {
  if (isKeyUnverified(origin)) {
    fail(PXC_ERROR_WRONG_KEY, "wrong key for key id {}, or a damaged file: {}", origin.unverifiedKeyId,
         describeDamage(origin, reason));
  }
  noteConcealed(origin, reason);
}

void DamagePolicy::noteConcealed(const SampleOrigin& origin, std::string_view reason) {
  if (!firstDamage_) firstDamage_ = describeDamage(origin, reason);
}

}  // namespace pxc
