// The video decoder on each model of the mock driver, which aborts at any call that the model does not allow.
#include "tests/support/video/synthetic_stream.h"
#include "tests/vk/video/clip_decoding.h"
#include "tests/vk/video/losses.h"
#include "tests/vk/video/mock_decoding.h"
#include "vk/backend.h"

namespace pxc::test {
namespace {

// Works out what the mock must make of each picture, from the stream alone.
class CheckedH264Decoder : public CheckedDecoder<h264::Decoder> {
 public:
  CheckedH264Decoder(const vk::Device& device, Backend& backend)
      : CheckedDecoder(vk::createH264Decoder(device), backend) {}

  void checkDecodes(const h264::Sps& sps) const override { decoder_->checkDecodes(sps); }

  void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    Fingerprint fingerprint = fingerprintOfSlices();
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> missing;
    for (const h264::Reference& reference : picture.references) {
      // A missing reference is the picture that was the latest when its gap came.
      const std::pair name(reference.slot, reference.number);
      if (!reference.exists) missing[name] = missing_.contains(name) ? missing_[name] : latest_;
      fingerprint.addReference(reference.number, reference.isLongTerm, reference.fieldOrderCnts[0],
                               reference.exists ? contents_.at(reference.slot) : missing[name]);
    }
    missing_ = missing;
    contents_[picture.asReference.slot] = fingerprint.value();
    if (picture.isReference) latest_ = fingerprint.value();
    noteStart(planes, picture.sps->format(), fingerprint.value());
    decoder_->start(picture, sliceOffsets, planes);
  }

 private:
  std::map<uint32_t, uint64_t> contents_;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> missing_;
  uint64_t latest_ = Fingerprint::kGrey;
};

struct MockGpu {
  explicit MockGpu(const std::string& description, const char* forced = "")
      : device(openMock(description, forced)) {}

  void checkDecodes(const NamedClip& named) {
    INFO(named.name);
    decoder.rightCount = 0;
    const size_t shownCount = decodeClip(engine.get(), backend, decoder, named.clip).size();
    CHECK(shownCount == named.clip.samples.size());
    CHECK(decoder.rightCount == named.clip.samples.size());
  }

  std::unique_ptr<vk::Device> device;
  EngineHandle engine = createEngine(device->handles());
  Backend& backend = *engine->engine->backend;
  CheckedH264Decoder decoder{*device, backend};
};

// The clips have 16 references, several slices, changes of size and losses.
const std::vector<NamedClip>& mockClips() {
  static const std::vector<NamedClip> kClips = [] {
    std::vector<NamedClip> clips = clipsWithLosses();
    const std::vector<NamedClip> whole = testClips(0);
    clips.insert(clips.end(), {whole.at(2), whole.back()});
    return clips;
  }();
  return kClips;
}

std::string refusalOn(const std::string& description, const char* forced = "") {
  return errorOf(PXC_ERROR_UNSUPPORTED, [&] { vk::createH264Decoder(*openMock(description, forced)); });
}

}  // namespace

TEST_SUITE_BEGIN("vk/video/drivers");

TEST_CASE("each driver decodes in the way that it offers, or that is forced") {
  struct Way {
    const char* model;
    const char* forced;
    const char* summary;
  };
  for (const auto& [model, forced, summary] : std::initializer_list<Way>{
           {"anv", "",
            "(separate reference images, coinciding output, copied by the main queue, with status)"},
           {"radv-uvd", "", "(references in layers, distinct output, copied by the main queue, no status)"},
           {"radv-vcn3", "",
            "(separate reference images, distinct output, copied by the main queue, no status)"},
           {"radv-vcn5", "", "separate reference images, coinciding output"},
           {"radv-vcn5", "distinct,layers", "references in layers, distinct output"},
           {"unusual", "", "separate reference images, distinct output"},
           {"geforce", "",
            "(separate reference images, coinciding output, copied by the video queue, with status)"},
           {"geforce", "layers,main-queue-copy,no-status",
            "(references in layers, coinciding output, copied by the main queue, no status)"}}) {
    const std::string name = fmt::format("{} with '{}'", model, forced);
    INFO(name);
    MockGpu gpu(model, forced);
    CHECK(vk::describeH264Decoder(gpu.device->physical(), *gpu.device->videoFamily()).find(summary) !=
          std::string::npos);
    for (const NamedClip& clip : mockClips()) gpu.checkDecodes(clip);
  }
}

TEST_CASE("long-term references, marking and permitted gaps use only active slots") {
  for (const char* model : {"radv-vcn2", "geforce"}) {
    MockGpu gpu(model);
    for (const uint32_t seed : {0, 1, 2, 3, 7, 11, 15, 19, 23})
      gpu.checkDecodes({fmt::format("synthetic stream {} on {}", seed, model), syntheticStream(seed)});
  }
}

TEST_CASE("with its first choice of memory full or absent, the bitstream stays on the device") {
  for (const std::string description :
       {"geforce,any-bitstream,bar-full", "geforce,any-bitstream,bar-over-budget",
        "geforce,any-bitstream,no-bar", "radv-vcn3,bar-full", "radv-vcn3,vram-full"}) {
    INFO(description);
    MockGpu(description).checkDecodes(mockClips()[0]);
  }
}

TEST_CASE("where no choice of memory will do, the error is not blamed on the video") {
  const auto failureOn = [](pxc_status status, const char* description, const char* forced = "") {
    MockGpu gpu(description, forced);
    return errorOf(status, [&] { gpu.checkDecodes(mockClips()[0]); });
  };
  // These two are refusals, so that the CPU can take over.
  CHECK(failureOn(PXC_ERROR_UNSUPPORTED, "geforce,bar-full").ends_with("turn on Resizable BAR"));
  CHECK(failureOn(PXC_ERROR_UNSUPPORTED, "geforce", "other-memory").ends_with("turn on Resizable BAR"));
  CHECK(failureOn(PXC_ERROR_OUT_OF_MEMORY, "radv-vcn3,vram-full,bar-over-budget")
            .ends_with("close other programs that use the GPU"));
}

TEST_CASE("only NVIDIA's status is relied on to tell of damage") {
  const auto reportsDamage = [](const char* description, const char* forced = "") {
    return vk::createH264Decoder(*openMock(description, forced))->reportsDamage();
  };
  CHECK(reportsDamage("geforce"));
  CHECK(!reportsDamage("geforce", "no-status"));
  CHECK(!reportsDamage("anv"));
  CHECK(!reportsDamage("radv-vcn3"));
}

TEST_CASE("a picture below the decoder's minimum size is refused") {
  MockGpu gpu("radv-vcn5");
  CHECK(errorOf(PXC_ERROR_UNSUPPORTED, [&] {
          gpu.checkDecodes({"64x48", syntheticStream(0)});
        }).ends_with("takes 64x64 to 4096x4096"));
}

TEST_CASE("a device with no decoder that will do says why") {
  for (const auto& [description, ending] : std::initializer_list<std::pair<std::string, const char*>>{
           {"anv,no-decoder,version=25:0", "for H.264 without ANV_VIDEO_DECODE=1 in the environment"},
           {"anv,no-decoder,version=25:1", "for H.264 without ANV_DEBUG=video-decode in the environment"},
           {"radv-uvd,no-decoder,version=26:0", "without RADV_PERFTEST=video_decode in the environment"},
           {"radv-uvd,no-decoder,version=26:1", "without RADV_EXPERIMENTAL=video_decode in the environment"},
           {"radv-vcn3,no-decoder,version=22:3", "; Mesa has one from version 23.1"},
           {"radv-vcn3,no-h264", "built without that codec, as Fedora's is; install a build that has it"},
           {"nvk", "under NVK; install NVIDIA's driver 535 or later"},
           {"geforce,no-decoder,version=470:0", "under driver 470; install NVIDIA's driver 535 or later"},
           {"geforce,no-decoder", "Mock GeForce has no Vulkan video decoder for H.264"},
           {"unusual,no-decoder", "Mock GPU has no Vulkan video decoder for H.264"},
           {"anv,no-nv12", "gives no NV12 picture that can be copied"},
           {"radv-vcn5,no-nv12", "gives no NV12 picture that can be copied"}}) {
    const std::string refusal = fmt::format("{}: {}", description, refusalOn(description));
    INFO(refusal);
    CHECK(refusal.ends_with(ending));
  }
  CHECK(refusalOn("geforce", "distinct") == "distinct output cannot be forced on Mock GeForce");
  CHECK(statusOf([] { vk::createH264Decoder(*openMock("geforce", "layer")); }) == PXC_ERROR_ARGUMENT);
}

TEST_CASE_FIXTURE(Sandbox, "the list of devices and play name the driver's switch") {
  openMock("anv,no-decoder,version=26:1");
  CHECK(vk::findDevices().at(0).device.video ==
        "Mock Arc has no Vulkan video decoder for H.264 without ANV_DEBUG=video-decode in the environment");
  const std::string play = fmt::format("pixelcrypt play --headless '{0}-h264.sealed' --key '{0}.key'",
                                       absolute(dataFile("stored/version-1")).native());
  mustFail("PIXELCRYPT_ALLOW_UNPROTECTED= ANV_DEBUG=bindless,video-decode " + play, 1,
           "H.264, even with ANV_DEBUG=video-decode in the environment");
}

TEST_CASE_FIXTURE(Sandbox, "the mock stops a path that is wrong for its driver") {
  need({"ffmpeg"});
  openMock("anv");
  must("ffmpeg -v error -f lavfi -i testsrc2=80x64:d=0.4 -bf 0 -bsf:v 'noise=drop=eq(n\\,1)' lossy.mp4");
  must("pixelcrypt pack lossy.mp4 --codec copy --salvage -o sealed --key key");
  // The validation layer would object first.
  const auto play = [&](const char* model, const char* forced) {
    return run(
        fmt::format("VK_INSTANCE_LAYERS=VK_LAYER_PIXELCRYPT_mock_driver PIXELCRYPT_MOCK_DRIVER={} "
                    "PIXELCRYPT_VK_VIDEO={} pixelcrypt play sealed --key key --headless",
                    model, forced));
  };
  CHECK(play("anv", "").status == 0);
  CHECK(play("anv", "layers").says("Mock driver: a picture is copied that nothing was decoded into"));
  CHECK(play("geforce", "unfilled-gaps").says("Mock driver: a DPB slot is used that is not active"));
  CHECK(play("unusual", "unchecked").says("Mock driver: a video image is of no listed kind"));
  CHECK(play("radv-vcn3", "other-memory").says("Mock driver: the bitstream is mappable for no reason"));
}

TEST_SUITE_END();

}  // namespace pxc::test
