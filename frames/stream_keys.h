// The keys of one stream, all derived on the backend from the user's key and the preamble's salt.
#pragma once

#include "frames/preamble.h"
#include "frames/sframe.h"

namespace pxc::frames {

class StreamKeys {
 public:
  // Gives the preamble a fresh salt and its key check.
  static StreamKeys create(Backend& backend, const Key& userKey, Preamble& preamble);
  // Throws PXC_ERROR_WRONG_KEY unless the key check holds.
  static StreamKeys verify(Backend& backend, const Key& userKey, const Preamble& preamble);

  const SFrameKey& track(uint32_t index) const { return tracks_[index]; }
  // SFrame's metadata for a message with this header.
  Bytes metadata(uint32_t track, ByteView header) const;

 private:
  StreamKeys(Backend& backend, const Key& userKey, const Preamble& preamble);

  Digest preambleHash_;
  std::vector<SFrameKey> tracks_;
};

}  // namespace pxc::frames
