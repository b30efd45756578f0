#include "media/packing/rendition.h"

#include "media/ffmpeg_releases.h"
#include "media/picture_source.h"
#include "media/track_setup.h"

namespace pxc::media {

struct RenditionEncoder {
  const char* name;
  const char* codec;
  AVPixelFormat format;
  const char* options;
};

namespace {

// Eight bits are enough for SDR, which is what the player shows. More GPUs decode H.264, and it encodes
// faster.
constexpr RenditionEncoder kX264 = {"libx264", "h264", AV_PIX_FMT_YUV420P, "preset=veryfast;crf=17"};
constexpr RenditionEncoder kX265 = {"libx265", "hevc", AV_PIX_FMT_YUV420P10,
                                    "preset=superfast;crf=17;x265-params=log-level=none:open-gop=0"};
constexpr int kKeyFrameSeconds = 2;
constexpr const char* kEncoding = "encode the rendition";

Size evenSizeOf(const AVFrame& frame) {
  return {static_cast<uint32_t>(roundUp(frame.width, 2)), static_cast<uint32_t>(roundUp(frame.height, 2))};
}

bool canEncode(const RenditionEncoder& kind, const AVFrame& frame) {
  const AVCodec* encoder = avcodec_find_encoder_by_name(kind.name);
  const NalCodec* codec = findNalCodec(kind.codec);
  const auto [width, height] = evenSizeOf(frame);
  return encoder != nullptr && codec != nullptr && std::min(width, height) >= codec->minSide &&
         std::max(width, height) <= codec->maxSide;
}

// Each field needs a time of its own.
AVRational halved(AVRational timeBase) { return av_mul_q(timeBase, {1, 2}); }

}  // namespace

std::unique_ptr<Rendition> Rendition::open(const TrackInfo& source, const AVFrame& first, int64_t origin) {
  const bool isHdr = isHighDynamicRange(first.color_trc);
  for (const RenditionEncoder* kind : {isHdr ? &kX265 : &kX264, isHdr ? &kX264 : &kX265}) {
    if (canEncode(*kind, first)) return std::make_unique<Rendition>(*kind, source, first, origin);
  }
  return nullptr;
}

Rendition::Rendition(const RenditionEncoder& kind, const TrackInfo& source, const AVFrame& first,
                     int64_t origin)
    : kind_(kind),
      sourceTimeBase_(source.timeBase),
      timeBase_(halved(source.timeBase)),
      frameRate_(av_mul_q(source.frameRate.num > 0 ? source.frameRate : AVRational{25, 1},
                          {isInterlaced(first) ? 2 : 1, 1})),
      timeline_(source, origin) {
  openEncoder(first);
  TrackInfo info{.parameters = CodecParameters(allocated(avcodec_parameters_alloc())),
                 .timeBase = timeBase_,
                 .frameRate = frameRate_,
                 .pixelAspect = source.pixelAspect,
                 .peakLuminance = appearanceOf(source).peakLuminance};
  check(avcodec_parameters_from_context(info.parameters.get(), encoder_.get()), kEncoding);
  setOrientation(info, pictureOf(first, source).orientation);
  framer_.emplace(std::move(info), 0, nullptr);
}

void Rendition::openEncoder(const AVFrame& frame) {
  const AVCodec* codec = avcodec_find_encoder_by_name(kind_.name);
  encoder_.reset(allocated(avcodec_alloc_context3(codec)));
  const CodecParameters parameters(allocated(avcodec_parameters_alloc()));
  setColourTags(*parameters, filteredColourOf(frame));
  encoder_->color_primaries = parameters->color_primaries;
  encoder_->color_trc = parameters->color_trc;
  encoder_->colorspace = parameters->color_space;
  encoder_->color_range = parameters->color_range;
  encoder_->width = static_cast<int>(evenSizeOf(frame).width);
  encoder_->height = static_cast<int>(evenSizeOf(frame).height);
  encoder_->sample_aspect_ratio = frame.sample_aspect_ratio;
  encoder_->pix_fmt = kind_.format;
  encoder_->time_base = timeBase_;
  encoder_->framerate = frameRate_;
  encoder_->gop_size = static_cast<int>(std::clamp(kKeyFrameSeconds * av_q2d(frameRate_), 1.0, 250.0));
  encoder_->thread_count = 0;
  encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  Options options;
  check(av_dict_parse_string(options.get(), kind_.options, "=", ";", 0), kEncoding);
  check(avcodec_open2(encoder_.get(), codec, options.get()), kEncoding);
}

void Rendition::add(AVFrame& frame) {
  frame.pts = timeline_.place(frame.best_effort_timestamp, durationOf(frame));
  const bool changesShape =
      evenSizeOf(frame) != sizeOf(encoder_->width, encoder_->height) ||
      pixelAspectOf(frame.sample_aspect_ratio) != pixelAspectOf(encoder_->sample_aspect_ratio);
  if (filter_ && (changesShape || !filter_->suits(frame))) {
    filter_->add(nullptr);
    drainFilter();
    filter_.reset();
  }
  if (changesShape) {
    encode(nullptr);
    openEncoder(frame);
    hasNewEncoder_ = true;
  }
  if (!filter_) filter_.emplace(frame, sourceTimeBase_, kind_.format);
  hasDeinterlaced_ = hasDeinterlaced_ || isInterlaced(frame);
  filter_->add(&frame);
  drainFilter();
}

void Rendition::drainFilter() {
  while (const Frame frame = filter_->take(timeBase_)) {
    frame->pts = latestPts_ = std::max(frame->pts, latestPts_ + 1);
    // The encoder would obey the source's picture types.
    frame->pict_type = AV_PICTURE_TYPE_NONE;
    frame->sample_aspect_ratio = encoder_->sample_aspect_ratio;
    encode(frame.get());
  }
}

void Rendition::encode(const AVFrame* frame) {
  check(avcodec_send_frame(encoder_.get(), frame), kEncoding);
  while (true) {
    Packet packet = makePacket();
    const int result = avcodec_receive_packet(encoder_.get(), packet.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
    check(result, kEncoding);
    av_packet_free_side_data(packet.get());
    if (std::exchange(hasNewEncoder_, false))
      SideData{AV_PKT_DATA_NEW_EXTRADATA,
               {encoder_->extradata, encoder_->extradata + encoder_->extradata_size}}
          .addTo(*packet);
    framer_->add(std::move(packet));
  }
}

void Rendition::finish() {
  if (filter_) {
    filter_->add(nullptr);
    drainFilter();
  }
  encode(nullptr);
  framer_->finish();
}

}  // namespace pxc::media
