#include "player/video/gpu_decoder.h"

#include "codec/decode_pipeline.h"
#include "media/track_setup.h"
#include "player/video/picture_feed.h"

namespace pxc::player {
namespace {

class GpuDecoder : public TrackDecoder {
 public:
  GpuDecoder(ProtectedInput& input, const vk::Device& device, Backend& backend, const NalCodec& codec,
             ByteView config)
      : input_(input),
        decoder_(openVideoDecoder(codec, device, backend)),
        samples_(backend),
        pipeline_(decoder_->createPipeline(samples_)) {
    // Reading the configuration now finds an unsupported stream before a window opens.
    pipeline_->addConfig(config);
  }

  bool add(const media::TrackPacket& packet) override {
    const OpenedSample opened = input_.openSample(packet);
    if (std::exchange(config_, opened.config) != opened.config) pipeline_->addConfig(*config_);
    end_ = std::max(end_, opened.end);
    return pipeline_->add(opened.sample);
  }

  void release(int64_t time) override { pipeline_->release(time); }
  bool releasesWithoutLoss() const override { return true; }
  void restart() override {
    pipeline_->restart();
    config_.reset();
  }
  bool isEmpty() const override { return pipeline_->isEmpty(); }

  size_t readyCount() const override { return pipeline_->ready().size(); }
  int64_t readyTime(size_t index) const override { return pipeline_->ready()[index].microseconds; }
  Planes takePlanes() override {
    Planes planes = std::move(pipeline_->ready().front().planes);
    drop();
    return planes;
  }
  void drop() override { pipeline_->ready().pop_front(); }
  const std::optional<std::string>& firstDamage() const override { return pipeline_->firstDamage(); }

 private:
  ProtectedInput& input_;
  std::unique_ptr<VideoDecoder> decoder_;
  SampleDevice samples_;
  std::unique_ptr<DecodePipeline> pipeline_;
  std::shared_ptr<const Bytes> config_;
};

}  // namespace

std::unique_ptr<TrackDecoder> createGpuDecoder(ProtectedInput& input, const vk::Device& device,
                                               Backend& backend) {
  const media::TrackInfo& track = input.contents().tracks[kPictureTrack];
  const NalCodec* codec = findNalCodec(track.codecName());
  if (codec == nullptr)
    fail(PXC_ERROR_UNSUPPORTED, "the video is {}, and only H.264 and H.265 are decoded in the GPU",
         track.codecName());
  return std::make_unique<GpuDecoder>(input, device, backend, *codec, media::extradataOf(*track.parameters));
}

}  // namespace pxc::player
