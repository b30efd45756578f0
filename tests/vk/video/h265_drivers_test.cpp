// H.265 on the mock driver, which aborts at any call that its model does not allow.
#include "tests/support/video/h265_clips.h"
#include "tests/vk/video/clip_decoding.h"
#include "tests/vk/video/mock_decoding.h"

namespace pxc::test {
namespace {

// Works out what the mock must make of each picture, from the stream alone.
class CheckedH265Decoder : public CheckedDecoder<h265::Decoder> {
 public:
  CheckedH265Decoder(const vk::Device& device, Backend& backend)
      : CheckedDecoder(vk::createH265Decoder(device), backend) {}

  void checkDecodes(const h265::Sps& sps) override { decoder_->checkDecodes(sps); }
  void expect(Sampling sampling) override { decoder_->expect(sampling); }

  void start(const h265::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
             Memory planes) override {
    Fingerprint fingerprint = fingerprintOfSlices();
    const std::array lists = {picture.current.stCurrBefore, picture.current.stCurrAfter,
                              picture.current.ltCurr};
    for (uint32_t list = 0; list < lists.size(); ++list) {
      for (const uint32_t slot : lists.at(list)) {
        const auto reference = std::ranges::find(picture.references, slot, &h265::Reference::slot);
        fingerprint.addReference(list, reference->isLongTerm, reference->picOrderCnt, contents_.at(slot));
      }
    }
    noteStart(planes, picture.sps->format, contents_[picture.asReference.slot] = fingerprint.value());
    ++startCount;
    decoder_->start(picture, sliceOffsets, planes);
  }

  size_t startCount = 0;

 private:
  std::map<uint32_t, uint64_t> contents_;
};

// The decoder is on a borrowed device, as an application's would be.
void checkH265On(const vk::Device& owner, std::span<const NamedClip> clips,
                 reference::Packaging packaging = {}) {
  const vk::Device device(owner.handles());
  const EngineHandle engine = createEngine(device.handles());
  CheckedH265Decoder decoder(device, *engine->engine->backend);
  for (const NamedClip& named : clips) {
    INFO(named.name);
    decoder.startCount = decoder.rightCount = 0;
    const size_t shownCount =
        decodeClip(engine.get(), *engine->engine->backend, decoder, named.clip, packaging).size();
    CHECK(shownCount == reference::decodeSamples(named.clip).size());
    CHECK((decoder.startCount >= shownCount && decoder.rightCount == decoder.startCount));
  }
}

}  // namespace

TEST_SUITE_BEGIN("vk/video/h265_drivers");

TEST_CASE(
    "each driver is given the right slots, through long-term references, losses and changes of size and "
    "depth") {
  NamedClip lossy{"losses", reference::encodeH265({144, 144}, 12, "rd=1:bframes=0:ref=2")};
  std::erase_if(lossy.clip.samples,
                [](const auto& sample) { return sample.time == 3 || sample.time / 3 == 2; });
  const std::array clips = {NamedClip{"synthetic", syntheticH265(0, 24).clip}, lossy,
                            NamedClip{"changes", changingH265Clip()}};
  for (const char* model : {"geforce", "radv-uvd", "unusual"}) {
    INFO(std::string(model));
    checkH265On(*openMock(model), clips);
  }
}

TEST_CASE("a picture whose header is encrypted ends up in a buffer of its own profile") {
  checkH265On(*openMock("geforce,no-h264"), std::array{NamedClip{"two depths", twoDepthH265Clip()}},
              {Scheme::Cenc, 2});
}

TEST_CASE("a device says which codecs it decodes, and why it lacks the other") {
  for (const auto& [description, wanted] : std::initializer_list<std::pair<std::string, std::string>>{
           {"geforce", "with status), and H.265 up to Main 10 profile and 4096x4096 (separate"},
           {"geforce,no-main10", ", and H.265 up to Main profile and"},
           {"geforce,no-h264", "decodes H.265 up to Main 10 profile"},
           {"geforce,no-h265", "with status); Mock GeForce has no Vulkan video decoder for H.265"},
           {"anv", "; the driver of Mock Arc reads the slices of H.265 on the CPU"}}) {
    const std::string summary = vk::describeVideoDecoder(openMock(description)->physical());
    INFO(summary);
    CHECK((summary.starts_with("decodes H.26") && summary.find(wanted) != std::string::npos));
  }
  CHECK(
      errorOf(PXC_ERROR_UNSUPPORTED, [] {
        checkH265On(*openMock("geforce,no-main10"), std::array{NamedClip{"deep", syntheticH265(2, 1).clip}});
      }) == "the video decoder of Mock GeForce lacks H.265's Main 10 profile");
}

TEST_CASE("a borrowed device decodes only what its flags name, on a queue that can") {
  const std::unique_ptr<vk::Device> owner = openMock("radv-vcn3");
  pxc_vulkan_device handles = owner->handles();
  CHECK((handles.flags & PXC_VULKAN_DECODE_H264) != 0);
  handles.flags = PXC_VULKAN_DECODE_H264;
  CHECK(errorOf(PXC_ERROR_UNSUPPORTED, [&] {
          vk::createH265Decoder(vk::Device(handles));
        }).ends_with("was opened without its video queue for H.265"));
  const auto refusalOf = [](const pxc_vulkan_device& given) {
    return errorOf(PXC_ERROR_ARGUMENT, [&] { const vk::Device device(given); });
  };
  handles.video_queue = VK_NULL_HANDLE;
  CHECK(refusalOf(handles).starts_with("a PXC_VULKAN_DECODE_ flag needs a video queue"));
  handles.video_queue_family = handles.queue_family;
  CHECK(refusalOf(handles) == "queue family 0 does not decode each codec that the flags name");
}

TEST_SUITE_END();

}  // namespace pxc::test
