// H.264's part of a DecodePipeline.
#include "codec/decode_pipeline.h"
#include "codec/h264/decoder.h"
#include "codec/h264/entropy_tables.h"
#include "codec/h264/follower.h"
#include "codec/h264/nal_units.h"
#include "codec/h264/sequencer.h"

namespace pxc::h264 {
namespace {

// Checking a slice costs a wait for the device.
constexpr int kMaxCheckedSlices = 4;

class Pipeline : public DecodePipeline {
 public:
  Pipeline(SampleDevice& device, Decoder& decoder)
      : DecodePipeline(kCodec, device, decoder, !decoder.reportsDamage()),
        parser_(device.decoders().createH264SliceParser()),
        decoder_(decoder) {}

 private:
  void checkDecodes(ByteView set) const {
    if (nalTypeOf(set) == kNalSps) decoder_.checkDecodes(parseSps(set));
  }

  void addParameterSet(ByteView nalUnit) override {
    if (sets_.add(nalUnit)) checkDecodes(nalUnit);
  }

  std::optional<LoadedPicture> load(std::span<const ProtectedNalUnit> nalUnits, const SampleOrigin& origin,
                                    Slices& slices) override {
    SampleHeaders headers(sets_);
    bool headersAreClear = true;
    for (const ProtectedNalUnit& nalUnit : nalUnits) {
      if (isParameterSet(nalUnit.bytes)) {
        const Bytes set = parameterSetIn(nalUnit);
        if (headers.add(set)) checkDecodes(set);
      }
      if (!isSlice(nalUnit.bytes)) continue;
      slices.add(nalUnit);
      headers.add(nalUnit.clearStart());
      if (headers.slices().back().status == kHeaderTruncated && !nalUnit.isClear()) headersAreClear = false;
    }
    if (slices.ranges.empty()) return std::nullopt;

    const Memory bitstream = loadBitstream(slices);
    if (!headersAreClear)
      headers.replaceSlices(parser_->readHeaders(bitstream, slices.ranges, sets_.params()));
    const std::optional<SequencedPicture> picture = sequencer_.next(headers);
    if (!picture) return std::nullopt;
    coded_ = picture->coded;
    if (coded_.isIntra && damage().wantsSyntaxCheck(origin))
      checkSyntax(bitstream, slices, headers.slices(), origin);
    return LoadedPicture{picture->followed(), !picture->lacksReferences || coded_.isReference,
                         !picture->lacksReferences};
  }

  void checkSyntax(Memory bitstream, const Slices& slices, std::span<const SliceHeader> headers,
                   const SampleOrigin& origin) {
    const Sps& sps = *coded_.sps;
    int checked = 0;
    for (size_t i = 0; i < headers.size() && checked < kMaxCheckedSlices; ++i) {
      if (!slices.areEncrypted[i]) continue;
      const uint32_t end = i + 1 < headers.size() ? headers[i + 1].first_mb_in_slice
                                                  : sps.sizeInMbs.width * sps.sizeInMbs.height;
      if (!parser_->isWellFormed(bitstream, slices.ranges[i], sets_.params(),
                                 dataParamsOf(sps, *coded_.pps, end), entropyTables()))
        fail(PXC_ERROR_FORMAT, "its slice data is malformed");
      ++checked;
    }
    if (checked > 0) damage().noteWellFormed(origin);
  }

  void start(std::span<const uint32_t> sliceOffsets, Memory planes) override {
    decoder_.start(coded_, sliceOffsets, planes);
  }
  void forgetReferences() override { sequencer_ = {}; }

  std::unique_ptr<SliceParser> parser_;
  Decoder& decoder_;
  ParameterSets sets_;
  Sequencer sequencer_;
  CodedPicture coded_;
};

}  // namespace

std::unique_ptr<DecodePipeline> Decoder::createPipeline(SampleDevice& device) {
  return std::make_unique<Pipeline>(device, *this);
}

}  // namespace pxc::h264
