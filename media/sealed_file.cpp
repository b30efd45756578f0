#include "media/sealed_file.h"

#include <algorithm>
#include <bit>

#include "frames/message.h"
#include "media/description.h"
#include "media/track_setup.h"

namespace pxc::media {
namespace {

constexpr AVRational kMilliseconds = {1, 1000};
constexpr int64_t kCueSpacing = 500;
constexpr int64_t kBytesForEachCue = 32;
// A declared duration may be false. If the cues need more room, the muxer moves the file to make it.
constexpr int64_t kMaxCuesRoom = 256 * kKiB;
// A track that has no message this soon after a cue has ended, or has a gap.
constexpr int64_t kMaxLookAhead = 1000000;
constexpr uint64_t kMaxLookAheadSize = 16 * kMiB;
constexpr size_t kMaxLookAheadCount = 4096;

// The muxer refuses an unknown audio codec, so every track is typed as video.
uint32_t codecTagFor(frames::TrackKind kind) {
  return kind == frames::TrackKind::Picture ? MKTAG('P', 'X', 'C', 'V') : MKTAG('P', 'X', 'C', 'A');
}

// Matroska pads a track's CodecPrivate, so each part has a length prefix.
Bytes privateDataFor(ByteView preamble, ByteView recipients) {
  Bytes bytes;
  appendLengthPrefixed<uint32_t>(bytes, preamble);
  if (!recipients.empty()) appendLengthPrefixed<uint32_t>(bytes, recipients);
  return bytes;
}

}  // namespace

SealedWriter::SealedWriter(const std::string& url, std::string name, const frames::Preamble& preamble,
                           ByteView recipients)
    : muxer_(av_guess_format("matroska", nullptr, nullptr), url, std::move(name)),
      latest_(preamble.tracks.size()) {
  for (const frames::Track& track : preamble.tracks) {
    AVCodecParameters& parameters = *muxer_.addStream(kMilliseconds).codecpar;
    const Size size =
        track.kind == frames::TrackKind::Picture ? PictureSetup::parse(track.setup).picture.size : Size{1, 1};
    parameters.codec_type = AVMEDIA_TYPE_VIDEO;
    // Only the tag is written, but the muxer complains unless the codec is one that it has a tag for.
    parameters.codec_id = AV_CODEC_ID_ZMBV;
    parameters.codec_tag = codecTagFor(track.kind);
    parameters.width = static_cast<int>(size.width);
    parameters.height = static_cast<int>(size.height);
    setExtradata(parameters, privateDataFor(preamble.serialise(), std::exchange(recipients, {})));
  }
  // With the Cues in front, the file ends with the last messages, and no cut can go unnoticed.
  const int64_t cues = preamble.duration / 1000 / kCueSpacing + 32;
  Options options;
  options.set("reserve_index_space",
              std::to_string(std::min<int64_t>(cues * kBytesForEachCue, kMaxCuesRoom)));
  options.set("cues_to_front", "1");
  options.set("write_crc32", "0");
  muxer_.start(options);
}

void SealedWriter::write(uint32_t track, ByteView message, int64_t microseconds, bool isKey) {
  const int64_t time = std::max(latest_[track], microseconds / 1000);
  // A cue may point only where nothing later has been written before it.
  const bool isCue = isKey && track == 0 && (!latestCue_ || time >= *latestCue_ + kCueSpacing) &&
                     time >= *std::max_element(latest_.begin(), latest_.end());
  if (isCue) latestCue_ = time;
  latest_[track] = time;

  // The muxer needs no copy of its own.
  const Packet packet = makePacket();
  packet->data = const_cast<uint8_t*>(message.data());
  packet->size = static_cast<int>(message.size());
  packet->pts = packet->dts = time;
  packet->flags = isCue ? AV_PKT_FLAG_KEY : 0;
  muxer_.write(static_cast<int>(track), *packet, kMilliseconds);
}

// A message, and what its header claims if that can be read.
struct SealedReader::Found {
  struct Claims {
    bool isFirst;
    bool isKey;
    bool isLast;
    // These times are in microseconds.
    int64_t time;
    int64_t previousTime;
  };

  uint64_t offset;
  TrackPacket packet;
  std::optional<Claims> claims;

  bool isOfFirstTrack() const { return claims && packet.track == 0; }
  bool isEntryPoint() const { return isOfFirstTrack() && claims->isKey && !claims->isLast; }
  // Returns whether a receiver accepts this as its track's first message after a seek to `target`.
  bool canResumeAt(int64_t target) const {
    return !claims || claims->isFirst || (claims->isKey && claims->previousTime <= target);
  }
};

SealedReader::SealedReader(std::unique_ptr<Source> source)
    : source_(std::move(source)), blocks_(*source_), header_(blocks_, source_->location()) {
  blocks_.moveTo(header_.size());
}

// The conversion clamps the duration, so that times can be added without overflow.
int64_t SealedReader::duration() const {
  return frames::TimeBase{1, 1000000}.microseconds(header_.duration() > 0 ? header_.duration()
                                                                          : preamble().duration);
}

// A message names its own track, as its SFrame key id. The block's track number is used only where that is
// damaged.
std::optional<SealedReader::Found> SealedReader::find() {
  while (const std::optional<StoredBlock> block = blocks_.next()) {
    Found found{block->offset, {block->track, packetOf(block->bytes)}, std::nullopt};
    bestEffort([&] {
      const frames::Message message = frames::Message::parse(block->bytes);
      const auto [track, counter] = message.frame.header;
      if (track >= tracks().size()) return;
      const frames::Header& header = message.header;
      const frames::TimeBase timeBase = tracks()[track].timeBase;
      found.packet.track = static_cast<uint32_t>(track);
      found.claims = {counter == 0, header.key, header.last, timeBase.microseconds(header.time),
                      timeBase.microseconds(header.previousTime)};
    });
    if (found.packet.track < tracks().size()) return found;
  }
  // The receiver decides whether the file has ended too early.
  return std::nullopt;
}

// Another muxer may have put the other tracks' first messages in front of the description.
std::optional<TrackPacket> SealedReader::nextOfDescription() {
  while (ahead_.size() < 2 * frames::kMaxTracks) {
    std::optional<Found> found = find();
    if (!found) fail(PXC_ERROR_TRUNCATED, "the stream is cut off: it ends within its description");
    if (found->packet.track + 1 == tracks().size()) return std::move(found->packet);
    ahead_.push_back(std::move(found->packet));
  }
  return std::nullopt;
}

Contents SealedReader::readContents(const std::function<std::optional<Bytes>(const TrackPacket&)>& open) {
  if (preamble().version == frames::kFirstVersion) return firstVersionContents(tracks());
  const auto nextPayload = [&] {
    const std::optional<TrackPacket> packet = nextOfDescription();
    if (!packet) fail(PXC_ERROR_MISSING, "a packet was dropped: the file's description is not whole");
    return open(*packet);
  };
  std::optional<Bytes> payload = nextPayload();
  if (!payload)
    fail(PXC_ERROR_AUTHENTICATION, "the file's description is damaged, so its packets cannot be read");
  DescriptionReader description(*payload);
  while (!description.isWhole() && (payload = nextPayload())) description.add(*payload);
  Contents contents = description.take();
  if (contents.tracks.empty() || contents.tracks.size() + 1 != tracks().size())
    fail(PXC_ERROR_FORMAT, "the file's description does not match its tracks");
  return contents;
}

std::optional<TrackPacket> SealedReader::next() {
  if (ahead_.empty()) {
    std::optional<Found> found = find();
    return found ? std::optional(std::move(found->packet)) : std::nullopt;
  }
  TrackPacket packet = std::move(ahead_.front());
  ahead_.pop_front();
  return packet;
}

bool SealedReader::seekToCue(const Cue& cue, int64_t target) {
  ahead_.clear();
  blocks_.moveTo(cue.offset);
  std::optional<Found> found = find();
  while (found && !found->isEntryPoint() &&
         !(found->isOfFirstTrack() && found->claims->previousTime > target))
    found = find();
  if (!found || !found->isEntryPoint() || found->claims->time > target) return false;
  if (found->claims->isFirst) {
    blocks_.moveTo(header_.size());  // another track may start earlier
    return true;
  }

  const int64_t horizon = found->claims->time + kMaxLookAhead;
  const uint64_t start = found->offset;
  std::vector<bool> resumed(tracks().size());
  for (; found; found = find()) {
    if (!resumed[found->packet.track] && !found->canResumeAt(target)) return false;
    resumed[found->packet.track] = true;
    const bool isFarEnough = (found->claims && found->claims->time > horizon) ||
                             found->offset - start > kMaxLookAheadSize || ahead_.size() >= kMaxLookAheadCount;
    ahead_.push_back(std::move(found->packet));
    if (isFarEnough || std::find(resumed.begin(), resumed.end(), false) == resumed.end()) break;
  }
  return true;
}

// Cues are tried backwards in doubling steps, so that a file full of wrong cues costs few tries.
bool SealedReader::seekToAnyCue(const std::vector<Cue>& cues, int64_t target) {
  size_t count = 0;
  for (auto cue = cues.rbegin(); cue != cues.rend(); ++cue) {
    if (cue->microseconds <= target && std::has_single_bit(++count) && seekToCue(*cue, target)) return true;
  }
  return false;
}

void SealedReader::indexUpTo(int64_t target) {
  if (!index_.empty() && index_.back().microseconds > target) return;
  blocks_.moveTo(index_.empty() ? header_.size() : index_.back().offset);
  while (const std::optional<Found> found = find()) {
    if (!found->isOfFirstTrack()) continue;
    const int64_t time = found->claims->time;
    if (found->isEntryPoint() && (index_.empty() || time >= index_.back().microseconds + 1000 * kCueSpacing))
      index_.push_back({time, found->offset});
    if (time > target) return;
  }
}

void SealedReader::seek(int64_t microseconds) {
  if (microseconds > 0) {
    if (!cues_) cues_ = header_.readCues(source());
    if (seekToAnyCue(*cues_, microseconds)) return;
    indexUpTo(microseconds);
    if (seekToAnyCue(index_, microseconds)) return;
  }
  ahead_.clear();
  blocks_.moveTo(header_.size());
}

}  // namespace pxc::media
