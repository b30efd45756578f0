#include "codec/h265/follower.h"

#include "codec/h265/nal_units.h"
#include "codec/h265/sequencer.h"
#include "codec/sequencing_follower.h"

namespace pxc::h265 {
namespace {

class Follower : public SequencingFollower<ParameterSets, Sequencer> {
 public:
  std::optional<PictureFormat> firstFormat() const override {
    return sets_.firstSps() != nullptr ? std::optional(sets_.firstSps()->format) : std::nullopt;
  }

  FollowedSample follow(std::span<const ByteView> nalUnits) override {
    FollowedSample sample;
    SampleHeaders headers(sets_);
    for (const ByteView nalUnit : nalUnits) {
      const bool isFirstSlice = isSlice(nalUnit) && !headers.header();
      if (headers.add(nalUnit)) sample.changesParameterSets = true;
      const auto size = static_cast<uint32_t>(nalUnit.size());
      std::optional<uint32_t>& clearSize = sample.clearSizes.emplace_back();
      if (isParameterSet(nalUnit)) clearSize = size;
      if (isSlice(nalUnit) || endsSequence(nalUnit)) clearSize = std::min(size, kNalHeaderSize);
      if (isFirstSlice && headers.header()->status == kHeaderRead) clearSize = headers.header()->size;
    }
    sample.picture = pictureOf(headers, headers.header() && headers.header()->status == kHeaderRead);
    return sample;
  }
};

std::unique_ptr<StreamFollower> createFollower() { return std::make_unique<Follower>(); }

}  // namespace

const NalCodec kCodec = {.name = "hevc",
                         .title = "H.265",
                         .minSide = 144,
                         .maxSide = 8192,
                         .nalHeaderSize = kNalHeaderSize,
                         .isSlice = isSlice,
                         .isParameterSet = isParameterSet,
                         .isSei = isSei,
                         .parseConfig = parseConfig,
                         .serialiseConfig = serialiseConfig,
                         .createFollower = createFollower};

}  // namespace pxc::h265
