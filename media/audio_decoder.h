// Decodes an audio track's packets to one fixed format, mixing the channels down where needed.
#pragma once

#include "frames/preamble.h"
#include "media/contents.h"

struct SwrContext;

namespace pxc::media {

struct AudioFormat {
  int rate;
  int channels;
};

struct AudioChunk {
  int64_t microseconds;
  std::vector<float> samples;  // interleaved
};

class AudioDecoder {
 public:
  AudioDecoder(const TrackInfo& track, AudioFormat format);

  // A packet that the codec rejects is skipped, as other players do.
  std::vector<AudioChunk> decode(const AVPacket& packet);
  // Call after a seek.
  void reset();

 private:
  static void freeResampler(SwrContext* resampler);
  AudioChunk resample(AVFrame& frame, int64_t time);

  frames::TimeBase timeBase_;
  AudioFormat format_;
  Codec decoder_;
  Owned<SwrContext, freeResampler> resampler_;
  std::array<int, 3> resamplerInput_{};
};

}  // namespace pxc::media
