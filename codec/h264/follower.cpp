#include "codec/h264/follower.h"

#include "codec/h264/nal_units.h"
#include "codec/h264/sequencer.h"

namespace pxc::h264 {
namespace {

class Follower : public StreamFollower {
 public:
  bool addParameterSet(ByteView nalUnit) override { return sets_.add(nalUnit); }
  std::vector<Bytes> parameterSets() const override { return sets_.nalUnits(); }
  std::optional<PictureFormat> firstFormat() const override {
    return sets_.firstSps() != nullptr ? std::optional(sets_.firstSps()->format()) : std::nullopt;
  }

  FollowedSample follow(std::span<const ByteView> nalUnits) override {
    FollowedSample sample;
    SampleHeaders headers(sets_);
    for (const ByteView nalUnit : nalUnits) {
      if (headers.add(nalUnit)) sample.changesParameterSets = true;
      std::optional<uint32_t>& clearSize = sample.clearSizes.emplace_back();
      if (isParameterSet(nalUnit)) clearSize = static_cast<uint32_t>(nalUnit.size());
      if (isSlice(nalUnit) && headers.slices().back().status == kHeaderRead)
        clearSize = headers.slices().back().size;
    }
    // A recording that starts in mid-stream has pictures before its first parameter sets.
    if (headers.slices().empty() || (!hasBegun_ && headers.slices()[0].status != kHeaderRead)) return sample;
    if (const std::optional<SequencedPicture> picture = sequencer_.next(headers)) {
      sample.picture = picture->followed();
      hasBegun_ = true;
    }
    return sample;
  }

  void restart() override {
    sequencer_ = {};
    hasBegun_ = false;
  }

 private:
  ParameterSets sets_;
  Sequencer sequencer_;
  bool hasBegun_ = false;
};

std::unique_ptr<StreamFollower> createFollower() { return std::make_unique<Follower>(); }

}  // namespace

const NalCodec kCodec = {.name = "h264",
                         .title = "H.264",
                         .minSide = 64,
                         .maxSide = 4096,
                         .nalHeaderSize = 1,
                         .isSlice = isSlice,
                         .isParameterSet = isParameterSet,
                         .isSei = isSei,
                         .parseConfig = parseConfig,
                         .serialiseConfig = serialiseConfig,
                         .createFollower = createFollower};

}  // namespace pxc::h264
