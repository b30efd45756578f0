// Colour and scaling of a photograph, against FFmpeg's zscale and libplacebo filters.
#include <numeric>

#include "tests/support/sandbox.h"
#include "tests/vk/display/pictures.h"

namespace pxc::test {
namespace {

constexpr Size kPhotoSize = {600, 400};

struct Peers : Colouring, Sandbox {
  Peers() {
    need({"ffmpeg"});
    write("photo", photo.pixels);
  }

  void needFilter(const std::string& filter) const {
    if (!must("ffmpeg -v error -filters").says(filter)) skipSuite("FFmpeg lacks " + filter);
  }

  Bytes filtered(const std::string& input, const std::string& filters, const char* format) const {
    // FFmpeg's own use of Vulkan is not under test.
    must(fmt::format("env -u VK_INSTANCE_LAYERS ffmpeg -v error -y {} -vf {} -f rawvideo -pix_fmt {} out",
                     input, filters, format));
    return read("out");
  }

  // Has zscale grade the photograph with its white at that luminance, into the file "graded".
  Planes graded(const ColourTags& tags, uint16_t white, uint16_t peak) {
    write("graded", filtered(kPhoto,
                             fmt::format("format=gbrp,zscale=pin=1:tin=1:p={}:t={}:m={}:r=tv:c=left:npl={}:"
                                         "agamma=0,format=yuv420p10le",
                                         tags.primaries, tags.transfer, tags.matrix, white),
                             "p010le"));
    return uploaded(read("graded"), {kPhotoSize, {}, kPhotoSize, kP010, tags}, {.peakLuminance = peak});
  }

  static std::string tagging(const ColourTags& tags) {
    return fmt::format("format=yuv420p10le,setparams=range=tv:color_primaries={}:color_trc={}:colorspace={}",
                       tags.primaries, tags.transfer, tags.matrix);
  }

  // Compares the pixels that the peer has not clipped, and has no brighter than `ceiling`.
  static void compare(const std::string& name, ByteView found, ByteView wanted, double maxMean, int maxWorst,
                      int ceiling = 254) {
    INFO(name);
    REQUIRE(found.size() == wanted.size());
    std::vector<int> errors;
    for (size_t i = 0; i < found.size(); ++i) {
      const auto [lowest, highest] = std::ranges::minmax(wanted.subspan(i / 3 * 3, 3));
      if (lowest > 0 && highest <= ceiling) errors.push_back(std::abs(found[i] - wanted[i]));
    }
    REQUIRE(errors.size() > found.size() / 4);
    const double mean =
        std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size());
    fmt::print("{}: mean {:.2f}, worst {}\n", name, mean, std::ranges::max(errors));
    CHECK(mean < maxMean);
    CHECK(std::ranges::max(errors) <= maxWorst);
  }

  static constexpr const char* kPhoto = "-f rawvideo -pix_fmt rgb24 -s 600x400 -i photo";
  static constexpr const char* kGraded = "-f rawvideo -pix_fmt p010le -s 600x400 -i graded";
  reference::Rgb photo = reference::photograph(kPhotoSize);
};

}  // namespace

TEST_SUITE_BEGIN("vk/display/peers");

TEST_CASE_FIXTURE(Peers, "zscale agrees wherever no tone mapping is needed") {
  needFilter("zscale");
  // From a peak of 1,000 cd/m2, the EETF's knee is at 180 in the output.
  for (const auto& [name, tags, peak, ceiling] :
       std::vector<std::tuple<const char*, ColourTags, uint16_t, int>>{{"BT.709", {1, 1, 1}, 203, 254},
                                                                       {"BT.2020", {9, 1, 9}, 203, 254},
                                                                       {"DCI-P3", {11, 1, 1}, 203, 254},
                                                                       {"PQ", {9, 16, 9}, 203, 254},
                                                                       {"HLG", {9, 18, 9}, 1000, 175}}) {
    const Bytes found = shown(graded(tags, 203, peak));
    const std::string back = ",zscale=cin=left:p=1:t=1:m=0:r=pc:f=bilinear:npl=203:agamma=0,format=gbrp";
    // zscale's own output differs by up to 9 steps between CPUs.
    compare(fmt::format("zscale {}", name), found, filtered(kGraded, tagging(tags) + back, "rgb24"), 0.5, 10,
            ceiling);
  }
}

TEST_CASE_FIXTURE(Peers, "zscale agrees on Lanczos") {
  needFilter("zscale");
  const vk::Device device(vulkan);
  vk::Compositor compositor(device, vk::Sharing::None, vk::Filter::Lanczos);
  for (const Size size : {Size{213, 142}, Size{870, 580}}) {
    give(compositor, {kPhotoSize, photo.pixels}, size);
    const std::string filters =
        fmt::format("format=gbrp,zscale=d=none,format=gbrpf32le,zscale={}:{}:f=lanczos,format=gbrp",
                    size.width, size.height);
    compare(fmt::format("zscale to {}x{}", size.width, size.height), drawn(compositor, size).rgb,
            filtered(kPhoto, filters, "rgb24"), 0.1, 8);
  }
}

TEST_CASE_FIXTURE(Peers, "libplacebo agrees on the EETF") {
  needFilter("libplacebo");
  // libplacebo raises black to a thousandth of white. With BT.2020's primaries, it also maps the tones first
  // and then clips, so that saturated colours are brighter.
  for (const auto& [name, tags, maxMean, maxWorst] :
       std::vector<std::tuple<const char*, ColourTags, double, int>>{{"PQ, BT.709", {1, 16, 1}, 2, 16},
                                                                     {"HLG, BT.709", {1, 18, 1}, 2.5, 16},
                                                                     {"PQ", {9, 16, 9}, 12, 35},
                                                                     {"HLG", {9, 18, 9}, 9, 26}}) {
    // Raw video has no metadata, so libplacebo takes PQ to peak at the end of its range.
    const Planes planes = graded(tags, 1000, tags.transfer == kPqTransfer ? 10000 : 1000);
    const std::string mapping =
        ",hwupload,libplacebo=format=rgba64le:colorspace=gbr:range=pc:color_primaries=bt709:color_trc=linear:"
        "tonemapping=bt.2390:tonemapping_param=0.5:tonemapping_mode=max:tonemapping_crosstalk=0:peak_detect="
        "0:"
        "upscaler=bilinear,hwdownload,format=rgba64le,format=gbrp16le,zscale=tin=linear:t=1:agamma=0,format="
        "gbrp";
    compare(fmt::format("libplacebo {}", name), shown(planes),
            filtered(std::string("-init_hw_device vulkan ") + kGraded, tagging(tags) + mapping, "rgb24"),
            maxMean, maxWorst);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
