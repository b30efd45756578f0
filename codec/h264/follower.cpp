#include "codec/h264/follower.h"

#include "codec/h264/nal_units.h"
#include "codec/h264/sequencer.h"
#include "codec/sequencing_follower.h"

namespace pxc::h264 {
namespace {

class Follower : public SequencingFollower<ParameterSets, Sequencer> {
 public:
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
    if (!headers.slices().empty())
      sample.picture = pictureOf(headers, headers.slices()[0].status == kHeaderRead);
    return sample;
  }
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
