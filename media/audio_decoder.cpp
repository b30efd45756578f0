#include "media/audio_decoder.h"

#include "media/track_setup.h"

extern "C" {
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

namespace pxc::media {

AudioDecoder::AudioDecoder(const TrackInfo& track, AudioFormat format)
    : timeBase_(timeBaseOf(track.timeBase)),
      format_(format),
      decoder_(openDecoder(*track.parameters, track.timeBase)) {}

void AudioDecoder::freeResampler(SwrContext* resampler) { swr_free(&resampler); }

void AudioDecoder::reset() {
  avcodec_flush_buffers(decoder_.get());
  resampler_.reset();
}

AudioChunk AudioDecoder::resample(AVFrame& frame, int64_t time) {
  const std::array<int, 3> input = {frame.sample_rate, frame.ch_layout.nb_channels, frame.format};
  if (!resampler_ || input != resamplerInput_) {
    AVChannelLayout layout{};
    av_channel_layout_default(&layout, format_.channels);
    SwrContext* made = nullptr;
    check(swr_alloc_set_opts2(&made, &layout, AV_SAMPLE_FMT_FLT, format_.rate, &frame.ch_layout,
                              static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0, nullptr),
          "set up the audio");
    resampler_.reset(made);
    // A mix-down to floating point is otherwise allowed to clip.
    av_opt_set_double(made, "rematrix_maxval", 1, 0);
    check(swr_init(made), "mix the audio");
    resamplerInput_ = input;
  }
  AudioChunk chunk{timeBase_.microseconds(time) - swr_get_delay(resampler_.get(), 1000000), {}};
  const int room = check(swr_get_out_samples(resampler_.get(), frame.nb_samples), "mix the audio");
  chunk.samples.resize(static_cast<size_t>(room) * format_.channels);
  auto* output = reinterpret_cast<uint8_t*>(chunk.samples.data());
  const int count = check(swr_convert(resampler_.get(), &output, room,
                                      const_cast<const uint8_t**>(frame.extended_data), frame.nb_samples),
                          "mix the audio");
  chunk.samples.resize(static_cast<size_t>(count) * format_.channels);
  return chunk;
}

std::vector<AudioChunk> AudioDecoder::decode(const AVPacket& packet) {
  std::vector<AudioChunk> chunks;
  if (packet.size == 0 || avcodec_send_packet(decoder_.get(), &packet) < 0) return chunks;
  int64_t time = packet.pts;
  const Frame frame = makeFrame();
  while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
    if (frame->pts != AV_NOPTS_VALUE) time = frame->pts;
    chunks.push_back(resample(*frame, time));
    time =
        av_sat_add64(time, av_rescale_q(frame->nb_samples, {1, frame->sample_rate}, rationalOf(timeBase_)));
  }
  return chunks;
}

}  // namespace pxc::media
