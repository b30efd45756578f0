// A sealed file's recipients: an age file that holds the stream's base key and its preamble's hash. No
// message authenticates it, so it can be replaced. See docs/format.md.
#pragma once

#include "age/engine/keys.h"
#include "frames/preamble.h"

namespace pxc::frames {

constexpr size_t kMaxRecipientsSize = kMiB;
// The key id of a stream whose user's key was random, and has been thrown away.
constexpr std::string_view kRecipientsOnlyKeyName = "recipients only";

bool isForRecipientsOnly(const Preamble& preamble);

// Throws PXC_ERROR_WEAK_KEY for a recipient of low order. There must be at least one recipient.
Bytes wrapBaseKey(Backend& backend, const Key& baseKey, const Preamble& preamble,
                  const std::vector<age::Recipient>& recipients);

class WrappedBaseKey {
 public:
  // The bytes must outlive this object. Throws PXC_ERROR_AUTHENTICATION if they are malformed, and
  // PXC_ERROR_WRONG_KEY if no recipient is of a supported type.
  explicit WrappedBaseKey(ByteView ageFile);

  size_t recipientCount() const { return input_->header().stanzas.size(); }
  // Authenticates the preamble too. Throws PXC_ERROR_WRONG_KEY if no identity is a recipient, and
  // PXC_ERROR_AUTHENTICATION if the age file has been changed, or is another stream's.
  std::unique_ptr<Key> unwrap(Backend& backend, std::span<const age::EngineIdentity> identities,
                              const Preamble& preamble) const;

 private:
  std::optional<age::Input> input_;
  ByteView chunk_;
};

}  // namespace pxc::frames
