// Common Encryption has no tag, so where plaintext reaches the host anyway, a key is judged by whether its
// first samples decode.
#pragma once

#include <map>

#include "media/cenc_reader.h"

namespace pxc::media {

class KeyTrial {
 public:
  explicit KeyTrial(const CencTrack& track) : track_(track) {}

  bool wants(const TrackPacket& packet) const;
  // Call `add` for each of the track's packets. Both functions throw PXC_ERROR_WRONG_KEY once most of a key's
  // trials have failed.
  void add(const TrackPacket& packet, ByteView plaintext);
  void finish() const;

 private:
  struct Score {
    int tried = 0;
    int failed = 0;
  };

  bool decodes(const TrackPacket& packet, ByteView plaintext);
  void judge(const KeyId& id, const Score& score) const;

  const CencTrack& track_;
  Codec decoder_;
  std::shared_ptr<const Bytes> config_;
  std::map<KeyId, Score> scores_;
};

}  // namespace pxc::media
