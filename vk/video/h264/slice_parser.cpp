// Parses H.264 slices in shaders, where their plaintext lies.
#include "vk/video/slice_parser.h"

#include <cstring>

#include "shaders/slice_data.h"
#include "shaders/slice_headers.h"

namespace pxc::vk {
namespace {

// This must match the push constants of shaders/video/slice_data.comp.
struct SliceDataPush {
  ByteRange slice;
  h264::SliceDataParams params;
};

constexpr uint32_t kSlicesPerGroup = 32;

class ShaderSliceParser : public h264::SliceParser {
 public:
  ShaderSliceParser(const Device& device, Commands& commands, Ciphers& ciphers)
      : commands_(commands), ciphers_(ciphers), headers_(device, Placement::Host) {}

  std::vector<h264::SliceHeader> readHeaders(Memory loaded, std::span<const ByteRange> slices,
                                             std::span<const h264::SliceParams> params) override {
    std::vector<h264::SliceHeader> headers(slices.size());
    const uint64_t size = bytesOf(headers).size();
    const DeviceBuffer& results = headers_.atLeast(size);
    std::memset(results.mapped().data(), 0, size);

    const std::vector<Range> sent = ciphers_.beginWith(
        0, {viewOf(params.data(), params.size_bytes()), viewOf(slices.data(), slices.size_bytes())});
    const auto count = static_cast<uint32_t>(slices.size());
    commands_.stage("slice-headers");
    commands_.dispatch(
        {ciphers_.pipeline({kSliceHeadersSpirv, {}}, 5),
         {ciphers_.results(), sent[0], sent[1], {loaded, slices.back().end()}, {results.memory(), size}},
         viewOf(&count, sizeof count),
         {static_cast<uint32_t>(divideUp(count, kSlicesPerGroup)), 1}});
    ciphers_.finish();
    std::memcpy(headers.data(), results.mapped().data(), size);
    return headers;
  }

  bool isWellFormed(Memory loaded, ByteRange slice, std::span<const h264::SliceParams> params,
                    h264::SliceDataParams dataParams, std::span<const uint32_t> entropyTables) override {
    uint32_t verdict = 0;
    const DeviceBuffer& result = headers_.atLeast(sizeof verdict);
    const std::vector<Range> sent =
        ciphers_.beginWith(0, {viewOf(params.data(), params.size_bytes()),
                               viewOf(entropyTables.data(), entropyTables.size_bytes())});
    const SliceDataPush push{slice, dataParams};
    commands_.stage("slice-data");
    commands_.dispatch(
        {ciphers_.pipeline({kSliceDataSpirv, {}}, 5),
         {ciphers_.results(), sent[0], sent[1], {loaded, slice.end()}, {result.memory(), sizeof verdict}},
         viewOf(&push, sizeof push)});
    ciphers_.finish();
    std::memcpy(&verdict, result.mapped().data(), sizeof verdict);
    return verdict != 0;
  }

 private:
  Commands& commands_;
  Ciphers& ciphers_;
  GrowingBuffer headers_;
};

}  // namespace

std::unique_ptr<h264::SliceParser> createH264SliceParser(const Device& device, Commands& commands,
                                                         Ciphers& ciphers) {
  return std::make_unique<ShaderSliceParser>(device, commands, ciphers);
}

}  // namespace pxc::vk
