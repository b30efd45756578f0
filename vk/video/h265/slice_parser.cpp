// Parses H.265 slices in shaders, where their plaintext lies.
#include "vk/video/slice_parser.h"

#include <cstring>

#include "codec/h265/entropy_tables.h"
#include "shaders/h265_slice_data.h"
#include "shaders/h265_slice_header.h"

namespace pxc::vk {
namespace {

class ShaderH265Parser : public h265::SliceParser {
 public:
  ShaderH265Parser(const Device& device, Commands& commands, Ciphers& ciphers)
      : commands_(commands), ciphers_(ciphers), header_(device, Placement::Host) {}

  h265::SliceHeader readHeader(Memory loaded, ByteRange slice,
                               std::span<const h265::SliceParams> params) override {
    h265::SliceHeader header{};
    const DeviceBuffer& result = header_.atLeast(sizeof header);
    std::memset(result.mapped().data(), 0, sizeof header);
    const std::vector<Range> sent = ciphers_.beginWith(0, {viewOf(params.data(), params.size_bytes())});
    commands_.stage("slice-header");
    commands_.dispatch(
        {ciphers_.pipeline({kH265SliceHeaderSpirv, {}}, 4),
         {ciphers_.results(), sent[0], {loaded, slice.end()}, {result.memory(), sizeof header}},
         viewOf(&slice, sizeof slice)});
    ciphers_.finish();
    std::memcpy(&header, result.mapped().data(), sizeof header);
    return header;
  }

  bool isWellFormed(Memory loaded, ByteRange slice, std::span<const h265::SliceParams> params,
                    const h265::SliceDataParams& dataParams) override {
    uint32_t verdict = 0;
    const DeviceBuffer& result = header_.atLeast(sizeof verdict);
    const std::span<const uint32_t> tables = h265::entropyTables();
    const std::vector<Range> sent = ciphers_.beginWith(
        0, {viewOf(params.data(), params.size_bytes()), viewOf(&dataParams, sizeof dataParams),
            viewOf(tables.data(), tables.size_bytes())});
    commands_.stage("slice-data");
    commands_.dispatch({ciphers_.pipeline({kH265SliceDataSpirv, {}}, 6),
                        {ciphers_.results(),
                         sent[0],
                         sent[1],
                         sent[2],
                         {loaded, slice.end()},
                         {result.memory(), sizeof verdict}},
                        viewOf(&slice, sizeof slice)});
    ciphers_.finish();
    std::memcpy(&verdict, result.mapped().data(), sizeof verdict);
    return verdict != 0;
  }

 private:
  Commands& commands_;
  Ciphers& ciphers_;
  GrowingBuffer header_;
};

}  // namespace

std::unique_ptr<h265::SliceParser> createH265SliceParser(const Device& device, Commands& commands,
                                                         Ciphers& ciphers) {
  return std::make_unique<ShaderH265Parser>(device, commands, ciphers);
}

}  // namespace pxc::vk
