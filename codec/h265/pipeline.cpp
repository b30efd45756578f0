// H.265's part of a DecodePipeline.
#include "codec/decode_pipeline.h"
#include "codec/h265/decoder.h"
#include "codec/h265/entropy_tables.h"
#include "codec/h265/follower.h"
#include "codec/h265/nal_units.h"
#include "codec/h265/sequencer.h"

namespace pxc::h265 {
namespace {

bool isIrapOfHiddenLayer(const ProtectedNalUnit& nalUnit) {
  return nalUnit.restSize > 0 && isIrap(nalUnit.bytes.first(1));
}

class Pipeline : public DecodePipeline {
 public:
  // Noise breaks few of H.265's rules until its very end, so no decoder's status is relied on.
  Pipeline(SampleDevice& device, Decoder& decoder)
      : DecodePipeline(kCodec, device, decoder, true),
        parser_(device.decoders().createH265SliceParser()),
        decoder_(decoder) {}

 private:
  void takeChangedSet(ByteView set) {
    if (nalTypeOf(set) != kNalSps) return;
    const Sps sps = parseSps(set);
    decoder_.checkDecodes(sps);
    sampling_ = sps.format.sampling;
  }

  void addParameterSet(ByteView nalUnit) override {
    if (sets_.add(nalUnit)) takeChangedSet(nalUnit);
  }

  void loadAs(Sampling sampling, Slices& slices) {
    decoder_.expect(sampling);
    sampling_ = sampling;
    bitstream_ = loadBitstream(slices);
  }

  std::optional<LoadedPicture> load(std::span<const ProtectedNalUnit> nalUnits, const SampleOrigin& origin,
                                    Slices& slices) override {
    SampleHeaders headers(sets_);
    for (const ProtectedNalUnit& nalUnit : nalUnits) {
      if (isParameterSet(nalUnit.clearStart())) {
        const Bytes set = parameterSetIn(nalUnit);
        if (headers.add(set)) takeChangedSet(set);
        continue;
      }
      if (isSlice(nalUnit.clearStart())) slices.add(nalUnit);
      headers.add(nalUnit.clearStart());
    }

    // If only a NAL unit's first byte is clear, a wrong key seems to move it to another layer.
    if (!headers.header() && damage().isKeyUnverified(origin) &&
        std::ranges::any_of(nalUnits, isIrapOfHiddenLayer))
      fail(PXC_ERROR_FORMAT, "it has no slice of the base layer");

    // An encrypted header names its SPS only once it is loaded. The latest sampling is nearly always right.
    const bool hidesHeader = sequencer_.needsHeaderOf(headers) && sampling_ && slices.areEncrypted[0] &&
                             headers.header()->status == kHeaderTruncated;
    if (hidesHeader) {
      loadAs(*sampling_, slices);
      headers.replaceHeader(parser_->readHeader(bitstream_, slices.ranges[0], sets_.params()));
    }
    const std::optional<SequencedPicture> picture = sequencer_.next(headers);
    if (!picture) return std::nullopt;
    coded_ = picture->coded;
    const Sampling sampling = coded_.sps->format.sampling;
    if (!picture->lacksReferences && (!hidesHeader || sampling != sampling_)) loadAs(sampling, slices);
    if (coded_.isIrap && slices.areEncrypted[0] && damage().wantsSyntaxCheck(origin)) {
      if (!parser_->isWellFormed(bitstream_, slices.ranges[0], sets_.params(),
                                 dataParamsOf(*coded_.sps, *coded_.pps)))
        fail(PXC_ERROR_FORMAT, "its slice data is malformed");
      damage().noteWellFormed(origin);
    }
    return LoadedPicture{picture->followed(), !picture->lacksReferences, picture->isOutput};
  }

  void start(std::span<const uint32_t> sliceOffsets, Memory planes) override {
    decoder_.start(coded_, sliceOffsets, planes);
  }
  void forgetReferences() override { sequencer_ = {}; }

  std::unique_ptr<SliceParser> parser_;
  Decoder& decoder_;
  ParameterSets sets_;
  Sequencer sequencer_;
  std::optional<Sampling> sampling_;  // that of the latest SPS or picture
  Memory bitstream_{};
  CodedPicture coded_;
};

}  // namespace

std::unique_ptr<DecodePipeline> Decoder::createPipeline(SampleDevice& device) {
  return std::make_unique<Pipeline>(device, *this);
}

}  // namespace pxc::h265
