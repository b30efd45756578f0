#include "tests/fuzz/parser_harness.h"

#include <set>

#include "codec/h264/nal_units.h"
#include "media/cenc_reader.h"

namespace pxc::test {
namespace {

void checkInvariant(bool condition, const char* what) {
  if (!condition) fail(PXC_ERROR_INTERNAL, "invariant violated: {}", what);
}

void checkSlots(const h264::CodedPicture& picture) {
  std::set<uint32_t> slots = {picture.asReference.slot};
  for (const h264::Reference& reference : picture.references) slots.insert(reference.slot);
  checkInvariant(slots.size() == picture.references.size() + 1, "each picture has a slot of its own");
  checkInvariant(*slots.rbegin() < picture.sps->slotCount(), "the slots are within the count");
  const h264::Sps& sps = *picture.sps;
  checkInvariant(sps.cropOrigin.x + sps.croppedSize.width <= sps.codedSize().width &&
                     sps.cropOrigin.y + sps.croppedSize.height <= sps.codedSize().height &&
                     sps.max_num_reorder_frames <= h264::kMaxReferences,
                 "the cropped picture is inside the coded one");
}

void checkRanges(const media::TrackPacket& packet, const media::CencTrack& track) {
  if (!packet.protection) return;
  uint64_t end = 0;
  for (const auto& [start, size] : packet.protection->protectedRanges) {
    checkInvariant(start >= end && size > 0, "the encrypted ranges are in order");
    end = uint64_t{start} + size;
  }
  checkInvariant(end <= packet.bytes().size(), "the encrypted ranges are inside their sample");
  if (!track.isH264()) return;
  const Key key;
  for (const ProtectedNalUnit& nalUnit : protectedNalUnitsIn(
           packet.bytes(), h264::parseConfig(*packet.config).lengthSize, packet.protection->runs(key))) {
    checkInvariant(!nalUnit.clearStart().empty(), "a NAL unit's first byte is in the clear");
    checkInvariant(nalUnit.isClear() || nalUnit.encrypted.back().range.end() <= nalUnit.bytes.size(),
                   "a NAL unit's encrypted runs are inside it");
  }
}

}  // namespace

bool isRefusal(pxc_status status) {
  return status == PXC_ERROR_FORMAT || status == PXC_ERROR_UNSUPPORTED || status == PXC_ERROR_LIMIT ||
         status == PXC_ERROR_TRUNCATED;
}

H264Follower::H264Follower(ByteView config) : lengthSize_(h264::parseConfig(config).lengthSize) {
  for (const Bytes& nalUnit : h264::parseConfig(config).parameterSets) sets_.add(nalUnit);
}

std::optional<h264::SequencedPicture> H264Follower::next(ByteView sample) {
  h264::SampleHeaders headers(sets_);
  for (const ByteView nalUnit : nalUnitsIn(sample, lengthSize_)) {
    headers.add(nalUnit);
    if (h264::isSlice(nalUnit))
      checkInvariant(headers.slices().back().size <= nalUnit.size(), "a header fits");
  }
  std::optional<h264::SequencedPicture> picture =
      headers.slices().empty() ? std::nullopt : sequencer_.next(headers);
  if (picture) checkSlots(picture->coded);
  return picture;
}

size_t fuzzMp4(ByteView file) {
  media::CencReader reader(std::make_unique<media::Source>(file));
  reader.firstKeyIds();
  size_t count = 0;
  for (; const auto packet = reader.next(); ++count) checkRanges(*packet, reader.details().at(packet->track));
  reader.seek(reader.duration() / 2);
  size_t later = 0;
  for (; const auto packet = reader.next(); ++later) checkRanges(*packet, reader.details().at(packet->track));
  return count;
}

}  // namespace pxc::test
