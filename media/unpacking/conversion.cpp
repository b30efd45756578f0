#include "media/unpacking/conversion.h"

#include "media/audio_decoder.h"

namespace pxc::media {
namespace {

constexpr size_t kMaxSubtitleSize = kMiB;
// A gap of under a twentieth of a second is rounding, and one of hours is a wrong time.
constexpr int kGapsPerSecond = 20;
constexpr int64_t kMaxSilenceSeconds = 7200;
constexpr int64_t kSilenceFrames = 4096;
constexpr const char* kConverting = "convert the subtitles";

class PcmConversion : public Conversion {
 public:
  explicit PcmConversion(const TrackInfo& track)
      : Conversion(track, AV_CODEC_ID_PCM_F32LE),
        decoder_(track, {track.parameters->sample_rate, track.parameters->ch_layout.nb_channels}) {
    info_.parameters->sample_rate = track.parameters->sample_rate;
    av_channel_layout_default(&info_.parameters->ch_layout, track.parameters->ch_layout.nb_channels);
  }

  // MOV and AVI time PCM by counting it, so a gap becomes silence.
  void convert(AVPacket& packet, const Sink& sink) override {
    const int rate = info_.parameters->sample_rate;
    const int channels = info_.parameters->ch_layout.nb_channels;
    for (const AudioChunk& chunk : decoder_.decode(packet)) {
      const int64_t start = av_rescale(chunk.microseconds, rate, 1000000);
      const int64_t gap = end_ ? av_sat_sub64(start, *end_) : 0;
      if (gap > rate / kGapsPerSecond && gap < kMaxSilenceSeconds * rate) {
        while (*end_ < start)
          emit(std::vector<float>(std::min<int64_t>(start - *end_, kSilenceFrames) * channels), sink);
      }
      end_ = start;
      emit(chunk.samples, sink);
    }
  }

 private:
  void emit(const std::vector<float>& samples, const Sink& sink) {
    Packet packet = packetOf(pxc::bytesOf(samples));
    packet->pts = packet->dts = av_rescale_q(*end_, {1, info_.parameters->sample_rate}, info_.timeBase);
    packet->flags = AV_PKT_FLAG_KEY;
    *end_ += std::ssize(samples) / info_.parameters->ch_layout.nb_channels;
    sink(std::move(packet));
  }

  AudioDecoder decoder_;
  std::optional<int64_t> end_;  // in sample frames
};

class SubtitleConversion : public Conversion {
 public:
  SubtitleConversion(const TrackInfo& track, AVCodecID codec)
      : Conversion(track, codec),
        decoder_(openDecoder(*track.parameters, track.timeBase)),
        encoder_(allocated(avcodec_alloc_context3(avcodec_find_encoder(codec)))) {
    const int size = decoder_->subtitle_header_size;
    encoder_->subtitle_header = static_cast<uint8_t*>(allocated(av_mallocz(size + 1)));
    std::copy_n(decoder_->subtitle_header, size, encoder_->subtitle_header);
    encoder_->subtitle_header_size = size;
    encoder_->time_base = track.timeBase;
    check(avcodec_open2(encoder_.get(), nullptr, nullptr), kConverting);
    check(avcodec_parameters_from_context(info_.parameters.get(), encoder_.get()), kConverting);
  }

  void convert(AVPacket& packet, const Sink& sink) override {
    AVSubtitle subtitle{};
    const Owned<AVSubtitle, avsubtitle_free> owner(&subtitle);
    int isDecoded = 0;
    check(avcodec_decode_subtitle2(decoder_.get(), &subtitle, &isDecoded, &packet), kConverting);
    if (isDecoded == 0 || subtitle.num_rects == 0) return;
    const int size = check(avcodec_encode_subtitle(encoder_.get(), text_.data(), kMaxSubtitleSize, &subtitle),
                           kConverting);
    Packet converted = withBytes(packet, ByteView(text_).first(size));
    av_packet_free_side_data(converted.get());
    sink(std::move(converted));
  }

 private:
  Codec decoder_;
  Codec encoder_;
  Bytes text_ = Bytes(kMaxSubtitleSize);
};

bool isText(AVCodecID codec) {
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec);
  return descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_TEXT_SUB) != 0;
}

}  // namespace

Conversion::Conversion(const TrackInfo& track, AVCodecID codec) : info_(track.copy()) {
  info_.parameters.reset(allocated(avcodec_parameters_alloc()));
  info_.parameters->codec_type = track.type();
  info_.parameters->codec_id = codec;
  info_.mp4Entry.clear();
}

std::unique_ptr<Conversion> Conversion::find(const TrackInfo& track, const Container& container) {
  std::unique_ptr<Conversion> conversion;
  bestEffort([&] {
    if (track.type() == AVMEDIA_TYPE_AUDIO) conversion = std::make_unique<PcmConversion>(track);
    if (isText(track.parameters->codec_id) && container.subtitleCodec() != AV_CODEC_ID_NONE)
      conversion = std::make_unique<SubtitleConversion>(track, container.subtitleCodec());
  });
  return conversion && container.holds(conversion->info()) ? std::move(conversion) : nullptr;
}

}  // namespace pxc::media
