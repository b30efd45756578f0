#include "tests/fuzz/parser_harness.h"

#include <set>

#include "codec/h264/nal_units.h"
#include "media/cenc_reader.h"

namespace pxc::test {
namespace {

void promise(bool condition, const char* what) {
  if (!condition) fail(PXC_ERROR_INTERNAL, "it is not so that {}", what);
}

void checkSlots(const h264::CodedPicture& picture) {
  std::set<uint32_t> slots = {picture.itself.slot};
  for (const h264::Reference& reference : picture.references) slots.insert(reference.slot);
  promise(slots.size() == picture.references.size() + 1, "each picture has a slot of its own");
  promise(*slots.rbegin() < picture.sps->slotCount(), "the slots are within the count");
  const h264::Sps& sps = *picture.sps;
  promise(sps.cropOrigin.x + sps.croppedSize.width <= sps.codedSize().width &&
              sps.cropOrigin.y + sps.croppedSize.height <= sps.codedSize().height &&
              sps.reorderDepth <= h264::kMaxReferences,
          "the cropped picture is inside the coded one");
}

void checkRanges(const media::TrackPacket& packet, const media::CencTrack& track) {
  if (!packet.protection) return;
  uint64_t end = 0;
  for (const auto& [start, size] : packet.protection->ranges) {
    promise(start >= end && size > 0, "the encrypted ranges are in order");
    end = uint64_t{start} + size;
  }
  promise(end <= packet.bytes().size(), "the encrypted ranges are inside their sample");
  if (!track.isH264()) return;
  const Key key;
  for (const h264::ProtectedUnit& unit : h264::protectedUnitsIn(
           packet.bytes(), h264::Config::parse(*packet.config).lengthSize, packet.protection->runs(key))) {
    promise(!unit.clearStart().empty(), "a unit's first byte is in the clear");
    promise(unit.isClear() || unit.encrypted.back().range.end() <= unit.bytes.size(),
            "its runs are inside it");
  }
}

}  // namespace

bool isRefusal(pxc_status status) {
  return status == PXC_ERROR_FORMAT || status == PXC_ERROR_UNSUPPORTED || status == PXC_ERROR_LIMIT ||
         status == PXC_ERROR_TRUNCATED;
}

StreamFollower::StreamFollower(ByteView config) : lengthSize_(h264::Config::parse(config).lengthSize) {
  for (const Bytes& unit : h264::Config::parse(config).parameterSets) sets_.add(unit);
}

std::optional<h264::SequencedPicture> StreamFollower::next(ByteView sample) {
  h264::SampleHeaders headers(sets_);
  for (const ByteView unit : h264::unitsIn(sample, lengthSize_)) {
    headers.add(unit);
    if (h264::isSlice(unit)) promise(headers.slices().back().size <= unit.size(), "a header fits");
  }
  std::optional<h264::SequencedPicture> picture =
      headers.slices().empty() ? std::nullopt : sequencer_.next(headers);
  if (picture) checkSlots(picture->coded);
  return picture;
}

size_t drillMp4(ByteView file) {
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
