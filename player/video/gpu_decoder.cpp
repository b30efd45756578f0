#include "player/video/gpu_decoder.h"

#include "codec/h264/decoding.h"
#include "codec/h264/nal_units.h"
#include "media/track_setup.h"
#include "player/video/picture_feed.h"

namespace pxc::player {
namespace {

class GpuDecoder : public TrackDecoder {
 public:
  GpuDecoder(ProtectedInput& input, const vk::Device& device, Backend& backend, ByteView config)
      : input_(input),
        decoder_(openH264Decoder(device, backend)),
        samples_(backend),
        pipeline_(samples_, *decoder_) {
    // Reading the configuration now finds an unsupported stream before a window opens.
    takeConfig(config);
  }

  bool add(const media::TrackPacket& packet) override {
    const OpenedSample opened = input_.openSample(packet);
    if (std::exchange(config_, opened.config) != opened.config) takeConfig(*config_);
    end_ = std::max(end_, opened.end);
    return pipeline_.add(opened.sample);
  }

  void release(int64_t time) override { pipeline_.release(time); }
  bool releasesWithoutLoss() const override { return true; }
  void restart() override {
    pipeline_.restart();
    config_.reset();
  }
  bool isEmpty() const override { return pipeline_.isEmpty(); }

  size_t readyCount() const override { return pipeline_.ready().size(); }
  int64_t readyTime(size_t index) const override { return pipeline_.ready()[index].microseconds; }
  Planes takePlanes() override {
    Planes planes = std::move(pipeline_.ready().front().planes);
    drop();
    return planes;
  }
  void drop() override { pipeline_.ready().pop_front(); }
  const std::optional<std::string>& firstDamage() const override { return pipeline_.firstDamage(); }

 private:
  void takeConfig(ByteView bytes) {
    for (const Bytes& nalUnit : h264::parseConfig(bytes).parameterSets) pipeline_.addParameterSet(nalUnit);
  }

  ProtectedInput& input_;
  std::unique_ptr<h264::Decoder> decoder_;
  SampleDevice samples_;
  h264::DecodePipeline pipeline_;
  std::shared_ptr<const Bytes> config_;
};

}  // namespace

std::unique_ptr<TrackDecoder> createGpuDecoder(ProtectedInput& input, const vk::Device& device,
                                               Backend& backend) {
  const media::TrackInfo& track = input.contents().tracks[kPictureTrack];
  if (track.parameters->codec_id != AV_CODEC_ID_H264)
    fail(PXC_ERROR_UNSUPPORTED, "the video is {}, and only H.264 is decoded in the GPU", track.codecName());
  return std::make_unique<GpuDecoder>(input, device, backend, media::extradataOf(*track.parameters));
}

}  // namespace pxc::player
