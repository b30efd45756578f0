// Reads the video and audio of an MP4 file with ISO Common Encryption. Nothing in it is authenticated.
#pragma once

#include "codec/nal_codec.h"
#include "media/mp4/cursor.h"
#include "media/packet_reader.h"
#include "media/track_setup.h"

namespace pxc::media {

struct CencTrack : TrackInfo {
  const mp4::Track* box;
  Appearance appearance{};

  bool isPicture() const { return box->kind == mp4::TrackKind::Picture; }
  // Returns null unless a GPU can decode the codec.
  const NalCodec* nalCodec() const { return findNalCodec(codecName()); }
  bool isH264() const { return parameters->codec_id == AV_CODEC_ID_H264; }
};

class CencReader : public PacketReader {
 public:
  // Throws if no track is encrypted. With a handler, fragments and samples that are damaged or cut off are
  // reported and left out, and each track resumes at its next sync sample.
  explicit CencReader(std::unique_ptr<Source> source, const DamageHandler& onDamage = {});
  // An MP4 starts with the size of a small box. One byte can always be read again, even from a pipe.
  static bool recognises(Source& source) { return source.read(0, 1) == Bytes{0}; }

  // Video tracks come first, the best at the front. Audio tracks follow in the order of the file.
  const std::vector<CencTrack>& details() const { return details_; }
  const std::vector<frames::Track>& tracks() const override { return tracks_; }
  // Describes each track that is neither video nor audio.
  std::vector<std::string> leftOut() const;
  Contents contents() const;
  // From now on, only the best video track gives packets, beside the audio tracks.
  void keepToBestVideo() { onlyBestVideo_ = true; }
  bool isBestOfItsKind(uint32_t track) const;
  // Returns the key ids that the best tracks need at the start, as far as they are known. Call it before
  // reading.
  std::vector<KeyId> firstKeyIds() const;

  int64_t duration() const override { return cursor_->duration(); }
  std::optional<TrackPacket> next() override;
  void seek(int64_t microseconds) override { cursor_->seek(microseconds); }
  // Advances as `next` does, but does not fetch the sample's bytes.
  std::optional<mp4::LocatedSample> nextLocation();

 private:
  std::optional<TrackPacket> read(const mp4::LocatedSample& sample);
  void leaveOut(const mp4::LocatedSample& sample, Damage::Kind kind, const char* cause);

  DamageHandler onDamage_;
  mp4::Movie movie_;
  std::vector<CencTrack> details_;
  std::vector<frames::Track> tracks_;
  std::optional<mp4::Cursor> cursor_;
  bool onlyBestVideo_ = false;
  std::set<uint32_t> awaitingSync_;  // the tracks that wait for a sync sample
};

}  // namespace pxc::media
