// A track of a video with Common Encryption.
#pragma once

#include "codec/cenc/protection.h"
#include "codec/nal_codec.h"
#include "media/track_setup.h"

namespace pxc::media {

struct TrackEncryption {
  std::optional<Scheme> scheme{};  // empty if the header says that the track is clear
  KeyId defaultKeyId{};
  std::optional<KeyId> firstKeyId{};  // the key that it needs first, if that is known
};

struct CencTrack : TrackInfo {
  explicit CencTrack(TrackInfo info, TrackEncryption given = {});
  static CencTrack webVtt(AVRational timeBase);

  CencTrack clone() const { return CencTrack(copy(), encryption); }
  bool isPicture() const { return type() == AVMEDIA_TYPE_VIDEO; }
  bool isAudio() const { return type() == AVMEDIA_TYPE_AUDIO; }
  bool isDefault() const { return (disposition & AV_DISPOSITION_DEFAULT) != 0; }
  bool isH264() const { return parameters->codec_id == AV_CODEC_ID_H264; }

  TrackEncryption encryption;
  Appearance appearance;
  std::shared_ptr<const Bytes> config;  // the decoder configuration
  const NalCodec* nalCodec;             // null unless a GPU can decode the codec
  uint32_t lengthSize = 0;              // of its NAL units
};

// Video comes first, with the best at the front. Audio and subtitles keep their order, by which the user
// numbers them.
bool isListedBefore(const CencTrack& first, const CencTrack& second);

}  // namespace pxc::media
