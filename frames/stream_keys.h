// The keys of one stream, all derived on the backend from the user's key and the preamble's salt.
#pragma once

#include "frames/preamble.h"
#include "frames/sframe.h"

namespace pxc::frames {

constexpr size_t kBaseKeySize = 32;

// Returns the key that opens this stream and no other. Throws PXC_ERROR_WRONG_KEY unless the key check holds.
std::unique_ptr<Key> baseKeyOf(Backend& backend, const Key& userKey, const Preamble& preamble);

class StreamKeys {
 public:
  // The caller must have authenticated the preamble.
  StreamKeys(Backend& backend, const Key& baseKey, const Preamble& preamble);
  // Gives the preamble a fresh salt and its key check.
  static StreamKeys create(Backend& backend, const Key& userKey, Preamble& preamble);
  // Throws PXC_ERROR_WRONG_KEY unless the key check holds.
  static StreamKeys verify(Backend& backend, const Key& userKey, const Preamble& preamble);

  const SFrameKey& track(uint32_t index) const { return tracks_[index]; }
  // SFrame's metadata for a message with this header.
  Bytes metadata(uint32_t track, ByteView header) const;

 private:
  Digest preambleHash_;
  std::vector<SFrameKey> tracks_;
};

}  // namespace pxc::frames
