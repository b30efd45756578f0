// Times one H.264 stream from host memory to finished images, in the clear and under each Common Encryption
// scheme.
#include "api/handles.h"
#include "apps/common/clock_hold.h"
#include "apps/common/terminal.h"
#include "bench/suites.h"
#include "tests/oracles/protected_clip.h"
#include "vk/video/colour.h"
#include "vk/video/decoder.h"

namespace pxc::bench {
namespace {

constexpr uint32_t kClipFrames = 100;
constexpr int kClipRepeats = 9;
// A streaming service's 1080p: High profile, with a pyramid of B pictures.
constexpr const char* kClipSettings = "bitrate=8000:keyint=50:bframes=3:b-pyramid=normal:ref=3";
constexpr const char* kOneCore = "frames/h264-1080p/one-core";
constexpr const char* kResting = "frames/cenc-1080p/resting-clocks";

struct Form {
  const char* name;
  reference::Packaging packaging;
};

const std::array kForms = {Form{"frames/h264-1080p", {}}, Form{"frames/cenc-1080p", {Scheme::Cenc}},
                           Form{"frames/cenc-1080p/hidden-headers", {Scheme::Cenc, 1}},
                           Form{"frames/cbcs-1080p", {Scheme::Cbcs}}};

class VideoPath {
 public:
  VideoPath(const NalCodec& codec, const vk::Device& device, Backend& backend)
      : decoder_(vk::createVideoDecoder(codec, device)),
        samples_(backend),
        pipeline_(decoder_->createPipeline(samples_)) {}

  void play(const reference::ProtectedClip& clip, const std::function<void(const OutputPicture&)>& show) {
    clip.addConfigTo(*pipeline_);
    for (size_t i = 0; i <= clip.size(); ++i) {
      if (i < clip.size()) pipeline_->add(clip.sample(i));
      if (i == clip.size()) pipeline_->release();
      for (auto& ready = pipeline_->ready(); !ready.empty(); ready.pop_front()) show(ready.front());
    }
  }

  void check(const reference::ProtectedClip& clip, std::span<const reference::Yuv> wanted, const char* name) {
    size_t count = 0;
    bool same = true;
    play(clip, [&](const OutputPicture& picture) {
      same = same && count < wanted.size() &&
             reference::readBack(samples_.backend(), picture).bytes == wanted[count].bytes;
      ++count;
    });
    if (!same || count != wanted.size()) fail(PXC_ERROR_DEVICE, "{} differs from FFmpeg's pictures", name);
  }

 private:
  std::unique_ptr<VideoDecoder> decoder_;
  SampleDevice samples_;
  std::unique_ptr<DecodePipeline> pipeline_;
};

void measureForms(Run& run, const vk::Device& device) {
  const auto engine = createEngine(device.handles(), PXC_ALLOW_UNPROTECTED);
  VideoPath path(h264::kCodec, device, *engine->engine->backend);
  vk::VideoColour colour(device.handles());
  const reference::CodedClip clip = reference::encodeH264({1920, 1080}, kClipFrames, kClipSettings);
  std::vector<reference::Yuv> wanted;
  const Result oneCore = {kOneCore, kClipFrames / secondsOf([&] { wanted = reference::decodeSamples(clip); }),
                          "frames/s"};

  std::vector<reference::ProtectedClip> clips;
  for (const Form& form : kForms)
    path.check(clips.emplace_back(engine.get(), clip, form.packaging), wanted, form.name);
  const auto secondsFor = [&](size_t form) {
    return secondsOf(
        [&] { path.play(clips[form], [&](const auto& shown) { colour.convert(shown.planes); }); });
  };
  // This measures playback as in a window. By now the driver has let the GPU's clocks fall.
  std::array<double, kClipRepeats> resting{};
  for (double& each : resting) each = secondsFor(1);
  const Result atRest = {kResting, kClipFrames / medianOf(resting), "frames/s"};

  // This measures playback as with --headless. The forms take turns, so that all run at the same clocks.
  app::ClockHold clocks(device, {});
  if (clocks.isHolding()) fmt::print("  with a CUDA context holding the clocks up\n");
  std::array<std::array<double, kClipRepeats>, kForms.size()> seconds{};
  for (int turn = 0; turn < kClipRepeats; ++turn) {
    for (size_t i = 0; i < kForms.size(); ++i) seconds[i][turn] = secondsFor(i);
  }
  const auto resultOf = [&](size_t i) {
    return Result{kForms[i].name, kClipFrames / medianOf(seconds[i]), "frames/s"};
  };
  run.report(resultOf(0), {run.once(oneCore.name, oneCore.unit, [&] { return oneCore.value; })});
  for (size_t i = 1; i < kForms.size(); ++i) {
    if (run.wants(kForms[i].name)) run.report(resultOf(i), {resultOf(0)});
  }
  run.report(atRest, {});
}

}  // namespace

void measureVideo(Run& run) {
  const bool named =
      run.namesResult(kOneCore) || run.namesResult(kResting) ||
      std::ranges::any_of(kForms, [&](const Form& form) { return run.namesResult(form.name); });
  if (!named && !run.wants("frames")) return;
  std::unique_ptr<vk::Device> device;
  try {
    device = vk::Device::forVideo();
    app::printLine("video on {}, which {}", device->physical().properties.deviceName,
                   vk::describeVideoDecoder(device->physical()));
  } catch (const Error& error) {
    if (named) throw;
    return app::printLine("frames: no H.264, since {}", error.what());
  }
  measureForms(run, *device);
}

}  // namespace pxc::bench
