// Writes plaintext as an ordinary video file, with every packet as it is wherever the container allows.
#pragma once

#include "codec/nal_codec.h"
#include "media/unpacking/conversion.h"

namespace pxc::media {

class ClearWriter {
 public:
  // The extension of `name` chooses the container. Throws if that cannot hold a video or audio track.
  ClearWriter(const std::string& url, const std::string& name, const Contents& contents);

  // `track` is an index of Contents::tracks, and a rendition's packets are ignored. `orientation` is for a
  // picture in the `jpeg` encoding.
  void write(uint32_t track, Packet packet, uint8_t orientation = 0);
  void endTrack(uint32_t track, int64_t time);
  void finish() { muxer_.finish(); }
  // Describes what the container could not keep.
  std::vector<std::string> losses() const;

 private:
  struct Track {
    const AVStream* stream = nullptr;  // null if the track is not written
    AVRational timeBase{};
    int64_t origin = 0;
    std::unique_ptr<Conversion> conversion{};
    const NalCodec* codec = nullptr;
    uint32_t lengthSize = 0;
    std::vector<Bytes> laterSets{};   // empty until the decoder's configuration changes
    Packet held{};                    // held until the next packet gives its duration
    std::optional<int64_t> latest{};  // a decoding time in the output's ticks
    int64_t latestInSource = INT64_MIN;
    int64_t latestShown = INT64_MIN;
  };

  void addTrack(const TrackInfo& info, Track& track, int64_t origin);
  void leaveOut(const std::string& what);
  static Packet withCurrentSets(Track& track, Packet packet);
  void hold(Track& track, Packet packet);
  void writeHeld(Track& track, int64_t duration);

  Container container_;
  Muxer muxer_;
  std::vector<Track> tracks_;
  std::vector<std::string> losses_;
  uint64_t uncoveredCount_ = 0;
};

}  // namespace pxc::media
