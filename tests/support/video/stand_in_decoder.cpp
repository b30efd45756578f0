#include "tests/support/video/stand_in_decoder.h"

#include "codec/h264/decoder.h"
#include "codec/h265/decoder.h"
#include "engine/runner.h"
#include "tests/oracles/h264_reference.h"
#include "tests/support/video/h265_writer.h"

namespace pxc::test {
namespace {

template <typename Interface>
class StandInDecoder : public Interface {
 public:
  StandInDecoder(const NalCodec& codec, Backend& backend) : backend_(backend) {
    av_log_set_level(AV_LOG_QUIET);
    decoder_ = reference::openDecoder(codec, {}, [this](AVCodecContext& context) {
      context.opaque = this;
      context.get_buffer2 = notePicture;
    });
  }

  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return backend_.allocate(format.totalBytes());
  }

  VideoDecoder::Bitstream nextBitstream(uint64_t size) override {
    bitstream_.resize(roundUp(size, 256));
    buffer_ = backend_.allocate(bitstream_.size());
    return {buffer_->memory(), bitstream_.size()};
  }

  // The planes are written as late as they may be.
  bool finish() override {
    const Result result = running_.at(0);
    running_.pop_front();
    copyMemory(backend_, result.planes, Memory::host(result.bytes.data()), result.bytes.size());
    return result.passed;
  }

  bool reportsDamage() const override { return true; }

 protected:
  MutableBytes readSlices(std::span<const uint32_t> sliceOffsets) {
    if (running_.size() == VideoDecoder::kMaxRunning) fail(PXC_ERROR_STATE, "too many pictures are running");
    copyMemory(backend_, Memory::host(bitstream_.data()), buffer_->memory(), bitstream_.size());
    for (const uint32_t offset : sliceOffsets) {
      if (!std::ranges::equal(ByteView(bitstream_).subspan(offset, 3), kStartCode))
        fail(PXC_ERROR_STATE, "a slice's offset is not at a start code");
    }
    return bitstream_;
  }

  // Decodes the slices that were read last.
  void decode(std::initializer_list<ByteView> parameterSets, bool begins, Size size, Memory planes) {
    Bytes bytes;
    for (const ByteView set : parameterSets) {
      append(bytes, kStartCode);
      append(bytes, set);
    }
    append(bytes, bitstream_);
    if (begins) avcodec_flush_buffers(decoder_.get());
    latest_ = nullptr;
    const int result = avcodec_send_packet(decoder_.get(), media::packetOf(bytes).get());
    const bool hasPicture = latest_ != nullptr && latest_->data[0] != nullptr;
    running_.push_back({planes, hasPicture ? reference::planesOf(*latest_, size) : Bytes(),
                        result >= 0 && hasPicture && latest_->decode_error_flags == 0});
    for (const media::Frame shown = media::makeFrame();
         avcodec_receive_frame(decoder_.get(), shown.get()) >= 0;) {
    }
  }

 private:
  struct Result {
    Memory planes;
    Bytes bytes;
    bool passed;
  };

  // libavcodec returns pictures in output order, so each is caught in decoding order as its buffer is
  // allocated. A missing reference is made up before the picture in H.264, and after it in H.265.
  static int notePicture(AVCodecContext* context, AVFrame* frame, int flags) {
    const AVFrame*& latest = static_cast<StandInDecoder*>(context->opaque)->latest_;
    if (latest == nullptr || context->codec_id == AV_CODEC_ID_H264) latest = frame;
    return avcodec_default_get_buffer2(context, frame, flags);
  }

  Backend& backend_;
  media::Codec decoder_;
  const AVFrame* latest_ = nullptr;
  std::unique_ptr<Buffer> buffer_;
  Bytes bitstream_;
  std::deque<Result> running_;
};

struct H264StandIn : StandInDecoder<h264::Decoder> {
  using StandInDecoder::StandInDecoder;

  void checkDecodes(const h264::Sps& /*sps*/) const override {}
  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    readSlices(sliceOffsets);
    decode({picture.sps->nalUnit, picture.pps->nalUnit}, picture.references.empty(), picture.sps->codedSize(),
           planes);
  }
};

struct H265StandIn : StandInDecoder<h265::Decoder> {
  using StandInDecoder::StandInDecoder;

  void checkDecodes(const h265::Sps& /*sps*/) override {}
  void expect(Sampling sampling) override { expected = sampling; }
  void start(const h265::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    const h265::Sps& sps = *picture.sps;
    if (sps.format.sampling != expected) fail(PXC_ERROR_STATE, "the slices were loaded for another profile");
    const MutableBytes slices = readSlices(sliceOffsets);
    // libavcodec would skip RASL pictures by its own rule, so they are given to it as RADL pictures.
    for (const uint32_t offset : sliceOffsets) {
      const MutableBytes slice = slices.subspan(offset + kStartCode.size());
      if (h265::isBaseLayerOfType(slice, h265::kNalRaslN, h265::kNalRaslR))
        slice[0] = static_cast<uint8_t>(slice[0] - 2 * (h265::kNalRaslN - h265::kNalRadlN));
    }
    decode({h265Vps(sps.sps_video_parameter_set_id, sps.sps_max_sub_layers_minus1), sps.nalUnit,
            picture.pps->nalUnit},
           picture.isIrap && picture.references.empty(), sps.format.codedSize, planes);
  }

  Sampling expected;
};

}  // namespace

std::unique_ptr<VideoDecoder> createStandInDecoder(const NalCodec& codec, Backend& backend) {
  if (&codec == &h264::kCodec) return std::make_unique<H264StandIn>(codec, backend);
  if (&codec == &h265::kCodec) return std::make_unique<H265StandIn>(codec, backend);
  fail(PXC_ERROR_UNSUPPORTED, "{} has no stand-in", codec.title);
}

}  // namespace pxc::test
