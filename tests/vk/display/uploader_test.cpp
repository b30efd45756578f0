// What a frame that was decoded on the CPU keeps on its way to the colour shader.
#include "media/frame_uploader.h"
#include "tests/vk/display/pictures.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>
}

namespace pxc::test {
namespace {

constexpr Size kOddFrame = {35, 19};

uint16_t patternAt(int plane, int x, int y, int bits) {
  return static_cast<uint16_t>((301 * plane + 37 * x + 101 * y) % (1 << bits));
}

media::Frame patterned(AVPixelFormat format) {
  media::Frame frame = media::makeFrame();
  frame->width = kOddFrame.width;
  frame->height = kOddFrame.height;
  frame->format = format;
  REQUIRE(av_frame_get_buffer(frame.get(), 0) == 0);
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  for (int plane = 0; plane < 3; ++plane) {
    std::fill_n(frame->data[plane],
                frame->linesize[plane] * AV_CEIL_RSHIFT(frame->height, plane > 0 ? layout.log2_chroma_h : 0),
                0);
    std::vector<uint16_t> row(AV_CEIL_RSHIFT(frame->width, plane > 0 ? layout.log2_chroma_w : 0));
    for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, plane > 0 ? layout.log2_chroma_h : 0); ++y) {
      for (int x = 0; uint16_t & code : row) code = patternAt(plane, x++, y, layout.comp[0].depth);
      av_write_image_line(row.data(), frame->data, frame->linesize, &layout, 0, y, plane,
                          static_cast<int>(row.size()));
    }
  }
  return frame;
}

struct Uploading {
  Backend& backend = *engine()->engine->backend;
  media::FrameUploader uploader{backend};
};

}  // namespace

TEST_SUITE_BEGIN("vk/display/uploader");

TEST_CASE_FIXTURE(Uploading, "every sample of an odd-sized frame arrives, with all its bits") {
  for (const int bits : {8, 10}) {
    INFO(bits, " bits");
    const Planes planes =
        uploader.upload(*patterned(bits == 8 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV420P10LE), {});
    REQUIRE(planes.format.sampling == (bits == 8 ? kNv12 : kP010));
    Bytes bytes(planes.format.totalBytes());
    copyMemory(backend, Memory::host(bytes.data()), planes.buffer->memory(), bytes.size());
    const auto codeOf = [&](size_t column, size_t row) {
      const size_t at = row * planes.format.codedSize.width + column;
      return bits == 8 ? bytes[at] : (bytes[2 * at] | bytes[2 * at + 1] << 8) >> 6;
    };
    int wrong = 0;
    for (int i = 0; i < static_cast<int>(kOddFrame.width * kOddFrame.height); ++i) {
      const auto [y, x] = std::div(i, static_cast<int>(kOddFrame.width));
      const size_t row = planes.format.codedSize.height + y / 2;
      if (codeOf(x, y) != patternAt(0, x, y, bits) ||
          codeOf(x & ~1, row) != patternAt(1, x / 2, y / 2, bits) ||
          codeOf(x | 1, row) != patternAt(2, x / 2, y / 2, bits))
        ++wrong;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE_FIXTURE(Uploading, "tags are kept, and chroma is centred along an axis that is resampled") {
  for (const auto& [format, location] :
       std::vector<std::pair<AVPixelFormat, int>>{{AV_PIX_FMT_YUV420P12LE, 2},
                                                  {AV_PIX_FMT_YUV422P10LE, 0},
                                                  {AV_PIX_FMT_YUV444P10LE, 1},
                                                  {AV_PIX_FMT_GBRP10LE, 1}}) {
    const media::Frame frame = patterned(format);
    frame->chroma_location = AVCHROMA_LOC_TOPLEFT;
    frame->color_primaries = AVCOL_PRI_BT2020;
    frame->color_trc = AVCOL_TRC_ARIB_STD_B67;
    const PictureFormat found = uploader.upload(*frame, {}).format;
    CHECK(found.sampling == kP010);
    CHECK(found.chromaLocation == location);
    CHECK(found.colour.primaries == kBt2020Primaries);
    CHECK(found.colour.transfer == kHlgTransfer);
  }
}

TEST_CASE_FIXTURE(
    Uploading, "the peak is the stream's MaxCLL, the container's, or the mastering display's, and it lasts") {
  const media::Frame bare = patterned(AV_PIX_FMT_YUV420P10LE);
  const media::Frame tagged = patterned(AV_PIX_FMT_YUV420P10LE);
  const auto peakOf = [&](const media::Frame& frame, uint16_t container) {
    return uploader.upload(*frame, {.peakLuminance = container}).appearance.peakLuminance;
  };
  CHECK(peakOf(bare, 0) == 0);
  *av_mastering_display_metadata_create_side_data(tagged.get()) = {.max_luminance = {40000000, 10000},
                                                                   .has_luminance = 1};
  CHECK(peakOf(tagged, 0) == 4000);
  CHECK(peakOf(tagged, 900) == 900);
  av_content_light_metadata_create_side_data(tagged.get())->MaxCLL = 650;
  CHECK(peakOf(tagged, 900) == 650);
  CHECK(peakOf(bare, 900) == 650);
}

TEST_SUITE_END();

}  // namespace pxc::test
