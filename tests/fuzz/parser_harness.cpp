#include "tests/fuzz/parser_harness.h"

#include <set>

#include "codec/h264/nal_units.h"
#include "codec/h265/follower.h"
#include "codec/h265/nal_units.h"
#include "codec/protected_sample.h"
#include "codec/sei.h"
#include "frames/recipients.h"
#include "media/cenc/mp4_stream.h"
#include "media/original_file.h"
#include "media/sealed_file.h"
#include "media/unpacking/mp4_copy.h"
#include "tests/fuzz/irap_checker.h"

namespace pxc::test {
namespace {

void checkInvariant(bool condition, const char* what) {
  if (!condition) fail(PXC_ERROR_INTERNAL, "invariant violated: {}", what);
}

template <typename CodedPicture>
std::set<uint32_t> checkSlots(const CodedPicture& picture, const PictureFormat& format) {
  std::set<uint32_t> slots = {picture.asReference.slot};
  for (const auto& reference : picture.references) slots.insert(reference.slot);
  checkInvariant(slots.size() == picture.references.size() + 1, "each picture has a slot of its own");
  checkInvariant(*slots.rbegin() < picture.sps->slotCount(), "the slots are within the count");
  checkInvariant(format.cropOrigin.x + format.croppedSize.width <= format.codedSize.width &&
                     format.cropOrigin.y + format.croppedSize.height <= format.codedSize.height,
                 "the cropped picture is inside the coded one");
  return slots;
}

void checkPicture(const h264::CodedPicture& picture) {
  checkSlots(picture, picture.sps->format());
  checkInvariant(picture.sps->max_num_reorder_frames <= h264::kMaxReferences, "reordering is bounded");
}

void checkPicture(const h265::CodedPicture& picture) {
  const std::set<uint32_t> slots = checkSlots(picture, picture.sps->format);
  for (const auto& list :
       {picture.current.stCurrBefore, picture.current.stCurrAfter, picture.current.ltCurr}) {
    checkInvariant(list.size() <= h265::kMaxCurrentReferences, "each list fits Vulkan's");
    for (const uint32_t slot : list)
      checkInvariant(slots.contains(slot) && slot != picture.asReference.slot,
                     "each list names only references");
  }
  checkInvariant(h265::fitsSps(*picture.pps, *picture.sps), "the PPS fits its SPS");
}

void checkRanges(const media::TrackPacket& packet) {
  if (!packet.protection) return;
  uint64_t end = 0;
  for (const auto& [start, size] : packet.protection->protectedRanges) {
    checkInvariant(start >= end && size > 0, "the encrypted ranges are in order");
    end = uint64_t{start} + size;
  }
  checkInvariant(end <= packet.bytes().size(), "the encrypted ranges are inside their sample");
  const NalCodec* codec = packet.format->nalCodec;
  if (codec == nullptr) return;
  const Key key;
  ProtectedSample sample;
  sample.takeCencSample(*codec, packet.bytes(), packet.format->lengthSize,
                        packet.protection->runs(key, packet.bytes()));
  for (const ProtectedNalUnit& nalUnit : sample.nalUnits) {
    checkInvariant(
        nalUnit.clearStart().size() >= std::min<size_t>(codec->nalHeaderSize, nalUnit.bytes.size()),
        "a NAL unit's header is in the clear");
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
  if (picture) checkPicture(picture->coded);
  return picture;
}

H265Follower::H265Follower(ByteView config) : lengthSize_(h265::parseConfig(config).lengthSize) {
  for (const Bytes& nalUnit : h265::parseConfig(config).parameterSets) sets_.add(nalUnit);
  checkInvariant(
      h265::parseConfig(h265::serialiseConfig({4, sets_.nalUnits()})).parameterSets == sets_.nalUnits(),
      "a record keeps its parameter sets");
}

std::optional<h265::SequencedPicture> H265Follower::next(ByteView sample) {
  const std::vector<ByteView> nalUnits = nalUnitsIn(sample, lengthSize_);
  peakLuminanceIn(h265::kCodec, nalUnits);
  h265::SampleHeaders headers(sets_);
  for (const ByteView nalUnit : nalUnits) headers.add(nalUnit);
  std::optional<h265::SequencedPicture> picture = sequencer_.next(headers);
  if (picture) checkPicture(picture->coded);
  const auto slice = std::ranges::find_if(nalUnits, h265::isIrap);
  if (picture && slice != nalUnits.end()) {
    h265::HostIrapChecker checker{{NalReader(*slice), sets_.params()},
                                  dataParamsOf(*picture->coded.sps, *picture->coded.pps)};
    checker.isWellFormedSlice(static_cast<uint32_t>(slice->size()));
  }
  return picture;
}

size_t fuzzMp4(ByteView file) {
  media::silenceLog();
  media::Mp4Stream stream(std::make_unique<media::Source>(file), {});
  size_t count = 0;
  for (; const auto packet = stream.next(); ++count) checkRanges(*packet);
  stream.seek(stream.header().end.value_or(0) / 2);
  while (const auto packet = stream.next()) checkRanges(*packet);
  return count;
}

void fuzzMp4Copy(ByteView file) {
  media::silenceLog();
  media::Source source(file);
  media::HostDecryptor decryptor(KeyFile::parse(viewOf("000102030405060708090a0b0c0d0e0f")));
  media::KeyTrial trial;
  Bytes copy;
  try {
    const auto refuse = [](const media::Damage& damage) { throw Error(PXC_ERROR_FORMAT, damage.cause); };
    if (media::copyDecrypted(
            {source, decryptor, trial, refuse, [&](ByteView bytes) { append(copy, bytes); }}) == nullptr)
      checkInvariant(copy.size() == file.size(), "a copy has its source's size");
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_WRONG_KEY) throw;
  }
}

size_t fuzzSealedHeader(ByteView file) {
  try {
    const media::SealedReader reader(std::make_unique<media::Source>(file, false));
    const size_t count = frames::WrappedBaseKey(reader.recipients()).recipientCount();
    checkInvariant(count > 0 && count <= age::kMaxStanzas, "the count of recipients is within its limits");
    return count;
  } catch (const Error& error) {
    const pxc_status status = error.status();
    if (!isRefusal(status) && status != PXC_ERROR_AUTHENTICATION && status != PXC_ERROR_VERSION &&
        status != PXC_ERROR_WRONG_KEY)
      throw;
    return 0;
  }
}

void fuzzRemainder(ByteView payload) {
  for (const auto& [position, bytes] : media::runsIn(payload))
    checkInvariant(position + bytes.size() >= position, "a run's end does not wrap");
}

}  // namespace pxc::test
