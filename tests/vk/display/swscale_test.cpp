// The colour shader on a decoded SDR picture, against swscale.
#include "api/handles.h"
#include "codec/h264/nal_units.h"
#include "codec/h264/parameter_sets.h"
#include "engine/runner.h"
#include "media/frame_uploader.h"
#include "tests/support/devices.h"
#include "tests/support/video/clips.h"
#include "vk/picture_reader.h"
#include "vk/video/colour.h"

extern "C" {
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

namespace pxc::test {
namespace {

// The first picture's planes, and swscale's RGB of them.
struct Converted {
  Converted(const reference::CodedClip& clip, int matrix, bool fullRange) {
    const media::Codec decoder =
        reference::openDecoder(h264::kCodec, clip.config, [](auto& context) { context.apply_cropping = 0; });
    const media::Frame frame = media::makeFrame();
    REQUIRE(avcodec_send_packet(decoder.get(), media::packetOf(clip.samples[0].bytes).get()) == 0);
    avcodec_send_packet(decoder.get(), nullptr);
    REQUIRE(avcodec_receive_frame(decoder.get(), frame.get()) == 0);
    sps = std::make_shared<h264::Sps>(h264::parseSps(h264::parseConfig(clip.config).parameterSets[0]));
    planes = reference::planesOf(*frame, sps->codedSize());
    REQUIRE(av_frame_apply_cropping(frame.get(), AV_FRAME_CROP_UNALIGNED) == 0);
    const Size size = sps->croppedSize;
    // The output is planar, since swscale does not interpolate between rows for packed pixels.
    const media::Frame planar = media::makeFrame();
    planar->width = frame->width;
    planar->height = frame->height;
    planar->format = AV_PIX_FMT_GBRP;
    REQUIRE(av_frame_get_buffer(planar.get(), 0) == 0);
    const media::Scaler scaler(sws_alloc_context());
    for (const auto& [name, value] :
         std::map<const char*, int64_t>{{"srcw", size.width},
                                        {"srch", size.height},
                                        {"dstw", size.width},
                                        {"dsth", size.height},
                                        {"src_format", AV_PIX_FMT_YUV420P},
                                        {"dst_format", AV_PIX_FMT_GBRP},
                                        {"src_h_chr_pos", 0},
                                        {"sws_flags", SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT}})
      REQUIRE(av_opt_set_int(scaler.get(), name, value, 0) == 0);
    REQUIRE(sws_init_context(scaler.get(), nullptr, nullptr) == 0);
    const int* coefficients = sws_getCoefficients(matrix);
    sws_setColorspaceDetails(scaler.get(), coefficients, fullRange ? 1 : 0, coefficients, 1, 0, 1 << 16,
                             1 << 16);
    sws_scale(scaler.get(), frame->data, frame->linesize, 0, frame->height, planar->data, planar->linesize);
    for (size_t i = 0; i < size_t{size.width} * size.height; ++i) {
      for (const int plane : {2, 0, 1})
        rgb.push_back(planar->data[plane][i / size.width * planar->linesize[plane] + i % size.width]);
    }
  }

  std::shared_ptr<h264::Sps> sps;
  Bytes planes;
  Bytes rgb;
};

}  // namespace

TEST_SUITE_BEGIN("vk/display/swscale");

TEST_CASE("planes are cropped, coloured and turned as swscale has them") {
  Backend& backend = *engine()->engine->backend;
  const reference::CodedClip clip = reference::encodeH264({130, 70}, 1, "crop-rect=6,4,2,8");
  const pxc_vulkan_device vulkan = query(pxc_engine_get_vulkan, engine());
  vk::VideoColour colour(vulkan);
  vk::PictureReader reader(vulkan);
  for (const int matrix : {1, 2, 6, 9}) {
    for (const bool fullRange : {false, true}) {
      INFO("matrix ", matrix, ", full range ", fullRange);
      const Converted wanted(clip, matrix, fullRange);
      const Size size = wanted.sps->croppedSize;
      Planes planes{backend.allocate(wanted.planes.size()),
                    wanted.sps->format(),
                    {.colour = colourOf(matrix, fullRange), .primaries = kBt709Primaries}};
      copyMemory(backend, planes.buffer->memory(), Memory::host(wanted.planes.data()), wanted.planes.size());
      const Bytes found = reader.read(colour.convert(planes), size);
      CHECK(reference::largestDifference(found, wanted.rgb) <= 1);

      planes.appearance.orientation = kTranspose | kMirrorLeftRight;
      const Bytes turned = reader.read(colour.convert(planes), {size.height, size.width});
      CHECK(std::equal(found.begin(), found.begin() + 3, turned.begin() + ptrdiff_t{3} * (size.height - 1)));
      CHECK(std::equal(found.end() - 3, found.end(), turned.end() - ptrdiff_t{3} * size.height));
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
