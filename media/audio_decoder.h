// Decodes a sound track's packets to one fixed format, mixing the channels down where needed.
#pragma once

#include "frames/preamble.h"
#include "media/ffmpeg.h"

struct SwrContext;

namespace pxc::media {

struct SoundFormat {
  int rate;
  int channels;
};

struct SoundChunk {
  int64_t microseconds;
  std::vector<float> samples;  // interleaved
};

class SoundDecoder {
 public:
  SoundDecoder(const frames::Track& track, SoundFormat format);

  // A packet that the codec rejects is skipped, as other players do.
  std::vector<SoundChunk> decode(ByteView payload, int64_t time);
  // Call after a seek.
  void reset();

 private:
  static void freeResampler(SwrContext* resampler);
  SoundChunk resample(AVFrame& frame, int64_t time);

  frames::TimeBase timeBase_;
  SoundFormat format_;
  Codec decoder_;
  Owned<SwrContext, freeResampler> resampler_;
  std::array<int, 3> resamplerInput_{};
};

}  // namespace pxc::media
