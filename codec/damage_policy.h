// Tells a wrong key from a damaged video. Common Encryption has no tag, so the two look alike until a key has
// given good pictures. After that, damage is concealed as in any other player.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace pxc {

constexpr const char* kLostReference = "a picture that it needs is missing";
constexpr const char* kDecoderError = "the decoder reports an error";

// Identifies a sample in error messages.
struct SampleOrigin {
  int64_t microseconds;
  // The id of the key that encrypts the sample's slices, if nothing has authenticated that key.
  std::string unverifiedKeyId{};
};

class DamagePolicy {
 public:
  // Without a decoder that reports damage, only the syntax check of an intra picture can verify a key.
  explicit DamagePolicy(bool needsSyntaxCheck = false) : needsSyntaxCheck_(needsSyntaxCheck) {}

  bool isKeyUnverified(const SampleOrigin& origin) const;
  bool wantsSyntaxCheck(const SampleOrigin& origin) const;
  void noteWellFormed(const SampleOrigin& origin) { evidence_[origin.unverifiedKeyId].isWellFormed = true; }
  // Records proof that the key is right.
  void noteVerified(const SampleOrigin& origin);
  void noteDecoded(const SampleOrigin& origin) { ++evidence_[origin.unverifiedKeyId].decoded; }
  // Throws PXC_ERROR_WRONG_KEY if the sample's key is still unverified.
  void noteDamage(const SampleOrigin& origin, std::string_view reason);
  // Records damage that a wrong key cannot have caused.
  void noteConcealed(const SampleOrigin& origin, std::string_view reason);

  // Describes the first damage that was concealed.
  const std::optional<std::string>& firstDamage() const { return firstDamage_; }

 private:
  struct Evidence {
    uint64_t decoded = 0;
    bool isWellFormed = false;
  };

  Evidence evidenceFor(const SampleOrigin& origin) const;

  bool needsSyntaxCheck_;
  std::map<std::string, Evidence> evidence_;
  std::optional<std::string> firstDamage_;
};

}  // namespace pxc
