// Times H.264 and H.265 from host memory to finished images, in the clear, sealed and with Common Encryption.
#include "api/handles.h"
#include "apps/common/clock_hold.h"
#include "apps/common/terminal.h"
#include "bench/players.h"
#include "bench/suites.h"
#include "tests/oracles/protected_clip.h"
#include "tests/oracles/sealed_clip.h"
#include "vk/picture_reader.h"
#include "vk/shared_device.h"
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
constexpr const char* kStreams = "frames/cenc-1080p/7-streams";

struct Form {
  const char* name;
  reference::Packaging packaging;
};

const std::array kForms = {Form{"frames/h264-1080p", {}}, Form{"frames/cenc-1080p", {Scheme::Cenc}},
                           Form{"frames/cenc-1080p/hidden-headers", {Scheme::Cenc, 1}},
                           Form{"frames/cbcs-1080p", {Scheme::Cbcs}}};

// Each H.265 stream has the name of its clear form, and is also timed in one protected form.
struct H265Stream {
  const char* name;
  const char* protectedName;
  Size size;
  uint32_t frames;
  Sampling sampling;
  const char* settings;
};

constexpr const char* kH265Settings = "pools=16:rd=2:keyint=50:bframes=3:ref=3:";
constexpr H265Stream kH265Hd = {
    "frames/hevc-1080p", "frames/hevc-1080p/cenc", {1920, 1080}, kClipFrames, kNv12, "bitrate=5000"};
// This is HDR10, so its pictures are tone-mapped.
constexpr H265Stream kH265Hdr = {"frames/hevc-4k-hdr",
                                 "frames/hevc-4k-hdr/sealed",
                                 {3840, 2160},
                                 50,
                                 kP010,
                                 "bitrate=20000:colorprim=bt2020:transfer=smpte2084:colormatrix=bt2020nc"};

class VideoPath {
 public:
  VideoPath(const NalCodec& codec, const vk::Device& device, Backend& backend)
      : decoder_(vk::createVideoDecoder(codec, device)),
        samples_(backend),
        pipeline_(decoder_->createPipeline(samples_)) {}

  template <typename Clip>
  void play(Clip& clip, const std::function<void(const OutputPicture&)>& show) {
    clip.addConfigTo(*pipeline_);
    for (size_t i = 0; i <= clip.size(); ++i) {
      if (i < clip.size()) pipeline_->add(clip.sample(i));
      if (i == clip.size()) pipeline_->release();
      for (auto& ready = pipeline_->ready(); !ready.empty(); ready.pop_front()) show(ready.front());
    }
  }

  template <typename Clip>
  void check(Clip& clip, std::span<const reference::Yuv> wanted, const char* name) {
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
  app::ClockHold clocks(device.handles(), {});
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

// Returns the clip's pictures in RGB, once the decoder's have been checked against FFmpeg's.
std::vector<Bytes> checkedPictures(const vk::Device& device, const reference::CodedClip& coded, Size size) {
  const auto engine = createEngine(device.handles(), PXC_ALLOW_UNPROTECTED);
  VideoPath path(h264::kCodec, device, *engine->engine->backend);
  const reference::ProtectedClip clear(engine.get(), coded, {});
  path.check(clear, reference::decodeSamples(coded), kStreams);
  vk::VideoColour colour(device.handles());
  vk::PictureReader reader(device.handles());
  std::vector<Bytes> pictures;
  path.play(clear,
            [&](const auto& shown) { pictures.push_back(reader.read(colour.convert(shown.planes), size)); });
  return pictures;
}

void measureStreams(Run& run, std::unique_ptr<vk::Device> device) {
  constexpr size_t kPlayers = 7;
  constexpr Size kSize = {1920, 1080};
  const uint32_t clearSize = reference::Packaging().clearSize;
  const reference::CodedClip coded = reference::encodeH264(kSize, kClipFrames, kClipSettings);
  const std::vector<Bytes> wanted = checkedPictures(*device, coded, kSize);
  app::ClockHold clocks(device->handles(), {});
  clocks.isHolding();
  // The players need all of the queues.
  device.reset();
  checkPlayers({coded, kSize, 1, clearSize}, kPlayers, wanted);
  const reference::CencMp4 video(coded, kSize, kClipRepeats, clearSize);
  const auto medianRate = [&](size_t players) {
    std::array<double, 3> rates{};
    for (double& rate : rates) rate = playersRate(video, players, kClipRepeats * wanted.size());
    return medianOf(rates);
  };
  const double alone = medianRate(1);
  run.report({kStreams, medianRate(kPlayers), "frames/s"},
             {run.once(std::string(kStreams) + "/one-alone", "frames/s", [&] { return alone; })});
}

template <typename Protect>
void measureH265(Run& run, const vk::Device& device, const H265Stream& stream, Protect protect) {
  const auto engine = createEngine(device.handles(), PXC_ALLOW_UNPROTECTED);
  VideoPath path(h265::kCodec, device, *engine->engine->backend);
  vk::VideoColour colour(device.handles());
  const reference::CodedClip coded = reference::encodeH265(
      stream.size, stream.frames, std::string(kH265Settings) + stream.settings, stream.sampling);
  const reference::ProtectedClip clear(engine.get(), coded, {});
  auto encrypted = protect(engine.get(), coded);
  const std::vector<reference::Yuv> wanted = reference::decodeSamples(coded);
  path.check(clear, wanted, stream.name);
  path.check(encrypted, wanted, stream.protectedName);

  const app::ClockHold clocks(device.handles(), {});
  const auto secondsFor = [&](auto& clip) {
    return secondsOf([&] { path.play(clip, [&](const auto& shown) { colour.convert(shown.planes); }); });
  };
  std::array<double, kClipRepeats> clearSeconds{};
  std::array<double, kClipRepeats> protectedSeconds{};
  for (int turn = 0; turn < kClipRepeats; ++turn) {
    clearSeconds[turn] = secondsFor(clear);
    protectedSeconds[turn] = secondsFor(encrypted);
  }
  const Result limit = {stream.name, stream.frames / medianOf(clearSeconds), "frames/s"};
  run.report(limit, {});
  run.report({stream.protectedName, stream.frames / medianOf(protectedSeconds), "frames/s"}, {limit});
}

// Measures the results if any is wanted. Unless one was named, a device that cannot decode them is only
// noted.
void measureIfDecoded(Run& run, std::span<const char* const> results,
                      const std::function<void(std::unique_ptr<vk::Device>)>& measure) {
  const bool named = std::ranges::any_of(results, [&](const char* name) { return run.namesResult(name); });
  if (!named && !run.wants("frames")) return;
  try {
    std::unique_ptr<vk::Device> device = vk::leaseVideoDevice();
    app::printLine("video on {}, which {}", device->physical().properties.deviceName,
                   vk::describeVideoDecoder(device->physical()));
    measure(std::move(device));
  } catch (const Error& error) {
    if (named || (error.status() != PXC_ERROR_UNSUPPORTED && error.status() != PXC_ERROR_UNAVAILABLE)) throw;
    app::printLine("frames: no {}, since {}", results[0], error.what());
  }
}

}  // namespace

void measureVideo(Run& run) {
  std::vector<const char*> h264Results;
  for (const Form& form : kForms) h264Results.push_back(form.name);
  h264Results.insert(h264Results.end(), {kOneCore, kResting});
  measureIfDecoded(run, h264Results, [&](auto device) { measureForms(run, *device); });
  measureIfDecoded(run, std::array{kStreams}, [&](auto device) { measureStreams(run, std::move(device)); });
  measureIfDecoded(run, std::array{kH265Hd.name, kH265Hd.protectedName}, [&](auto device) {
    measureH265(run, *device, kH265Hd, [](pxc_engine* engine, const reference::CodedClip& clip) {
      return reference::ProtectedClip(engine, clip, {Scheme::Cenc});
    });
  });
  measureIfDecoded(run, std::array{kH265Hdr.name, kH265Hdr.protectedName}, [&](auto device) {
    measureH265(run, *device, kH265Hdr, [](pxc_engine* engine, const reference::CodedClip& clip) {
      return reference::SealedClip(*engine->engine->backend, clip);
    });
  });
}

}  // namespace pxc::bench
