// Writes plaintext as an ordinary video file: the pictures as they are, and the audio as it is or as PCM.
#pragma once

#include <optional>

#include "frames/preamble.h"
#include "media/audio_decoder.h"

namespace pxc::media {

struct ClearTrack {
  CodecParameters parameters;
  AVRational timeBase;
  AVRational frameRate{0, 1};
  uint8_t orientation = 0;
  std::string language{};
  bool isDefault = true;

  // Describes the plaintext of a sealed file's track.
  static ClearTrack of(const frames::Track& track);
};

struct ClearSample {
  ByteView bytes;
  int64_t time;
  int64_t delay = 0;  // presentation time minus decoding time
  bool isKey = true;
  bool hidden = false;
  uint8_t orientation = 0;  // used only for JPEG
};

class ClearWriter {
 public:
  // The extension of `name` chooses the container. Matroska is the default.
  ClearWriter(const std::string& url, const std::string& name, std::span<const ClearTrack> tracks);

  void write(uint32_t track, const ClearSample& sample);
  void endTrack(uint32_t track, int64_t time);
  void finish() { muxer_.finish(); }
  // Describes what the container could not keep.
  std::vector<std::string> losses() const;

 private:
  struct Track {
    const AVStream* stream;
    AVRational timeBase;
    std::unique_ptr<AudioDecoder> decoder;
    Packet held{};  // held until the next packet gives its duration
    std::optional<int64_t> latest{};
    int64_t latestShown = INT64_MIN;
  };

  void hold(Track& track, const ClearSample& sample);
  void writeHeld(Track& track, int64_t duration);

  const AVOutputFormat* format_;
  Muxer muxer_;
  std::vector<Track> tracks_;
  bool losesOrientation_ = false;
  uint64_t uncoveredCount_ = 0;
};

}  // namespace pxc::media
