// Writes a sealed file's plaintext as an ordinary video: Motion JPEG, and the sound as it was or as PCM.
#pragma once

#include <optional>

#include "frames/message.h"
#include "frames/preamble.h"
#include "media/sound_decoder.h"

namespace pxc::media {

class ClearWriter {
 public:
  // The ending of `name` chooses the container. Matroska is the default.
  ClearWriter(const std::string& url, const std::string& name, const frames::Preamble& preamble);

  // Takes authenticated messages, each track's last included.
  void write(uint32_t track, const frames::Header& header, ByteView payload);
  void finish() { muxer_.finish(); }

 private:
  struct Track {
    const AVStream* stream;
    AVRational timeBase;
    std::unique_ptr<SoundDecoder> decoder;
    Packet held{};  // until the next one gives its duration
    std::optional<int64_t> latest{};
  };

  void hold(Track& track, ByteView payload, int64_t time);
  void writeHeld(Track& track, int64_t endTime);

  const AVOutputFormat* format_;
  Muxer muxer_;
  std::vector<Track> tracks_;
};

}  // namespace pxc::media
