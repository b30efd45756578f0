// Parses an H.265 slice header in a shader, where its plaintext lies.
#include "vk/video/slice_parser.h"

#include <cstring>

#include "shaders/h265_slice_header.h"

namespace pxc::vk {
namespace {

class ShaderHeaderParser : public h265::SliceParser {
 public:
  ShaderHeaderParser(const Device& device, Commands& commands, Ciphers& ciphers)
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

 private:
  Commands& commands_;
  Ciphers& ciphers_;
  GrowingBuffer header_;
};

}  // namespace

std::unique_ptr<h265::SliceParser> createH265SliceParser(const Device& device, Commands& commands,
                                                         Ciphers& ciphers) {
  return std::make_unique<ShaderHeaderParser>(device, commands, ciphers);
}

}  // namespace pxc::vk
