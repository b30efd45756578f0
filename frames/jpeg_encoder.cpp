#include "frames/jpeg_encoder.h"

#include <cstdio>

#include <jpeglib.h>

#include <algorithm>

namespace pxc::frames {
namespace {

enum Marker : uint8_t { kHuffmanTable = 0xc4, kStartOfScan = 0xda, kQuantisationTable = 0xdb };

// Appends a JPEG to `output`.
class Compressor : public NonCopyable {
 public:
  explicit Compressor(Bytes& output) : output_(output) {
    state_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr state) {
      std::array<char, JMSG_LENGTH_MAX> message{};
      state->err->format_message(state, message.data());
      fail(PXC_ERROR_INTERNAL, "libjpeg failed: {}", message.data());
    };
    jpeg_create_compress(&state_);
    state_.client_data = this;
    state_.dest = &destination_;
    destination_.init_destination = [](j_compress_ptr state) { of(state).extend(); };
    destination_.empty_output_buffer = [](j_compress_ptr state) { return of(state).extend(); };
    destination_.term_destination = [](j_compress_ptr state) {
      of(state).output_.resize(of(state).output_.size() - state->dest->free_in_buffer);
    };
  }
  ~Compressor() override { jpeg_destroy_compress(&state_); }

  void compress(RgbView image, int quality, JpegLayout layout, HuffmanTables tables) {
    state_.image_width = image.size.width;
    state_.image_height = image.size.height;
    state_.input_components = image.order == PixelOrder::Rgb ? 3 : 4;
    state_.in_color_space = image.order == PixelOrder::Rgb ? JCS_RGB : JCS_EXT_BGRX;
    jpeg_set_defaults(&state_);
    jpeg_set_quality(&state_, quality, TRUE);
    state_.comp_info[0].h_samp_factor = state_.comp_info[0].v_samp_factor = layout.lumaSampling;
    state_.restart_interval = layout.mcusPerInterval;
    state_.optimize_coding = tables == HuffmanTables::Optimised ? TRUE : FALSE;
    jpeg_start_compress(&state_, TRUE);
    for (size_t y = 0; y < image.size.height; ++y) {
      auto* row = const_cast<JSAMPROW>(image.pixels + y * image.stride);
      jpeg_write_scanlines(&state_, &row, 1);
    }
    jpeg_finish_compress(&state_);
  }

 private:
  static Compressor& of(j_compress_ptr state) { return *static_cast<Compressor*>(state->client_data); }

  boolean extend() {
    destination_.free_in_buffer = 64 * kKiB;
    output_.resize(output_.size() + destination_.free_in_buffer);
    destination_.next_output_byte = &output_[output_.size() - destination_.free_in_buffer];
    return TRUE;
  }

  Bytes& output_;
  jpeg_compress_struct state_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
};

// libjpeg writes each table in its own segment: a marker, a length, the table's class and number, and then
// the table.
std::vector<size_t> findParts(ByteView payload, size_t jpegStart) {
  std::vector<size_t> parts(JpegLayout::kTableCount);
  size_t at = jpegStart + 2;
  for (uint8_t marker = 0; marker != kStartOfScan; at += 2 + readBigEndian(payload.subspan(at + 2, 2))) {
    marker = payload[at + 1];
    const size_t table = payload[at + 4];
    if (marker == kQuantisationTable) parts.at(table) = at + 5;
    if (marker == kHuffmanTable) parts.at(2 + 2 * (table & 15) + (table >> 4)) = at + 5;
  }
  parts.push_back(at);
  for (auto next = payload.begin() + static_cast<ptrdiff_t>(at);
       (next = std::find(next, payload.end(), 0xff)) != payload.end(); next += 2) {
    if (next[1] != 0) parts.push_back(static_cast<size_t>(next + 2 - payload.begin()));
  }
  return parts;
}

}  // namespace

CodedRectangle encodeJpeg(RgbView image, int quality, JpegLayout layout, HuffmanTables tables) {
  checkPictureSize(image.size);
  const size_t indexSize = layout.indexSize(image.size);
  Bytes payload(indexSize);
  Compressor(payload).compress(image, quality, layout, tables);

  const std::vector<size_t> parts = findParts(payload, indexSize);
  if (4 * parts.size() != indexSize)
    fail(PXC_ERROR_INTERNAL, "libjpeg wrote the wrong count of restart markers");
  for (size_t i = 0; i < indexSize; ++i) payload[i] = static_cast<uint8_t>(parts[i / 4] >> (8 * (i % 4)));
  return {{.size = image.size, .jpeg = layout, .payloadSize = static_cast<uint32_t>(payload.size())},
          std::move(payload)};
}

ByteView jpegIn(ByteView payload, const Rectangle& rectangle) {
  return payload.subspan(rectangle.jpeg.indexSize(rectangle.size));
}

}  // namespace pxc::frames
