#include "tests/support/video/stand_in_decoder.h"

#include "codec/h264/nal_units.h"
#include "engine/runner.h"
#include "tests/oracles/h264_reference.h"

namespace pxc::test {
namespace {

class StandInDecoder : public h264::Decoder {
 public:
  explicit StandInDecoder(Backend& backend) : backend_(backend) {
    av_log_set_level(AV_LOG_QUIET);
    decoder_ = reference::openH264Decoder({}, [this](AVCodecContext& context) {
      context.opaque = this;
      context.get_buffer2 = notePicture;
    });
  }

  void checkDecodes(const h264::Sps& /*sps*/) const override {}

  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return backend_.allocate(format.totalBytes());
  }

  Bitstream nextBitstream(uint64_t size) override {
    bitstream_.resize(roundUp(size, 256));
    buffer_ = backend_.allocate(bitstream_.size());
    return {buffer_->memory(), bitstream_.size()};
  }

  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    if (running_.size() == kMaxRunning) fail(PXC_ERROR_STATE, "too many pictures are running");
    copyMemory(backend_, Memory::host(bitstream_.data()), buffer_->memory(), bitstream_.size());
    for (const uint32_t offset : sliceOffsets) {
      if (!std::ranges::equal(ByteView(bitstream_).subspan(offset, 3), kStartCode))
        fail(PXC_ERROR_STATE, "a slice's offset is not at a start code");
    }
    Bytes bytes;
    for (const ByteView part : std::initializer_list<ByteView>{kStartCode, picture.sps->nalUnit, kStartCode,
                                                               picture.pps->nalUnit, bitstream_})
      append(bytes, part);
    if (picture.references.empty()) avcodec_flush_buffers(decoder_.get());
    latest_ = nullptr;
    const int result = avcodec_send_packet(decoder_.get(), media::packetOf(bytes).get());
    const bool hasPicture = latest_ != nullptr && latest_->data[0] != nullptr;
    running_.push_back({planes,
                        hasPicture ? reference::planesOf(*latest_, picture.sps->codedSize()) : Bytes(),
                        result >= 0 && hasPicture && latest_->decode_error_flags == 0});
    for (const media::Frame shown = media::makeFrame();
         avcodec_receive_frame(decoder_.get(), shown.get()) >= 0;) {
    }
  }

  // The planes are written as late as they may be.
  bool finish() override {
    const Result result = running_.at(0);
    running_.pop_front();
    copyMemory(backend_, result.planes, Memory::host(result.bytes.data()), result.bytes.size());
    return result.passed;
  }

  bool reportsDamage() const override { return true; }

 private:
  struct Result {
    Memory planes;
    Bytes bytes;
    bool passed;
  };

  // libavcodec returns pictures in output order, so each is caught in decoding order as its buffer is
  // allocated.
  static int notePicture(AVCodecContext* context, AVFrame* frame, int flags) {
    static_cast<StandInDecoder*>(context->opaque)->latest_ = frame;
    return avcodec_default_get_buffer2(context, frame, flags);
  }

  Backend& backend_;
  media::Codec decoder_;
  const AVFrame* latest_ = nullptr;
  std::unique_ptr<Buffer> buffer_;
  Bytes bitstream_;
  std::deque<Result> running_;
};

}  // namespace

std::unique_ptr<h264::Decoder> createStandInDecoder(Backend& backend) {
  return std::make_unique<StandInDecoder>(backend);
}

}  // namespace pxc::test
