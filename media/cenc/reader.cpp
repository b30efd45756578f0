#include "media/cenc/reader.h"

namespace pxc::media {

CencReader::CencReader(std::string name, std::vector<std::unique_ptr<SampleStream>> streams)
    : name_(std::move(name)) {
  std::optional<int64_t> start;
  std::optional<int64_t> end;
  for (std::unique_ptr<SampleStream>& stream : streams) {
    const StreamHeader& header = stream->header();
    if (header.start) start = std::min(*header.start, start.value_or(INT64_MAX));
    end = std::max(end, header.end);
    lanes_.push_back({std::move(stream), std::vector<uint32_t>(header.tracks.size())});
  }
  origin_ = start.value_or(0);
  if (end) duration_ = std::max<int64_t>(av_sat_sub64(*end, origin_), 0);
  listTracks();
}

void CencReader::listTracks() {
  std::vector<std::pair<const CencTrack*, uint32_t*>> all;
  for (Lane& lane : lanes_) {
    for (size_t i = 0; i < lane.tracks.size(); ++i)
      all.emplace_back(&lane.stream->header().tracks[i], &lane.tracks[i]);
  }
  std::ranges::stable_sort(all, isListedBefore,
                           [](const auto& each) -> const CencTrack& { return *each.first; });
  for (const auto& [given, index] : all) {
    *index = static_cast<uint32_t>(details_.size());
    CencTrack& track = details_.emplace_back(given->clone());
    track.sourceIndex = *index;
    tracks_.push_back(clearTrackOf(track, track.isPicture()));
    tracks_.back().codec = track.codecLabel();
  }
  wanted_ = std::vector<std::atomic<bool>>(all.size());
  std::ranges::fill(wanted_, true);
}

std::vector<std::string> CencReader::leftOut() const {
  std::vector<std::string> all;
  for (const Lane& lane : lanes_) std::ranges::copy(lane.stream->header().leftOut, std::back_inserter(all));
  return all;
}

// Where several files have a tag or chapters, the first one's count.
Contents CencReader::contents() const {
  Contents contents;
  for (const CencTrack& track : details_) contents.tracks.push_back(track.copy());
  for (const Lane& lane : lanes_) {
    const Contents& own = lane.stream->header().metadata;
    for (const auto& tag : own.tags.entries) {
      if (contents.tags.find(tag.first.c_str()).empty()) contents.tags.entries.push_back(tag);
    }
    if (contents.chapters.empty()) contents.chapters = own.chapters;
    for (const Attachment& cover : own.attachments) {
      contents.attachments.push_back({cover.info.copy(), cover.bytes});
      contents.attachments.back().info.sourceIndex = details_.size();
    }
  }
  return contents;
}

std::vector<KeyId> CencReader::firstKeyIds() const {
  std::vector<KeyId> ids;
  for (size_t track = 0; track < details_.size(); ++track) {
    const std::optional<KeyId>& id = details_[track].encryption.firstKeyId;
    if (wanted_[track] && id && std::ranges::count(ids, *id) == 0) ids.push_back(*id);
  }
  return ids;
}

bool CencReader::hasCuts() const {
  return std::ranges::any_of(lanes_, [](const Lane& lane) { return lane.stream->header().hasCuts; });
}

void CencReader::requireNoCuts() const {
  if (!hasCuts()) return;
  fail(PXC_ERROR_UNSUPPORTED,
       "{} has an edit list that cuts, repeats or changes the speed of its parts, which is not followed; "
       "unpack the file alone to an .mp4, which keeps the list",
       name_);
}

std::vector<Coverage> CencReader::survey() {
  std::vector<Coverage> all(details_.size());
  for (const Lane& lane : lanes_) {
    std::vector<Coverage> own = lane.stream->survey();
    for (size_t i = 0; i < own.size(); ++i) {
      Coverage& coverage = all[lane.tracks[i]] = std::move(own[i]);
      for (int64_t* time : {&coverage.end, &coverage.clearLead})
        *time = std::max<int64_t>(*time - origin_, 0);
      // An initialisation segment has no samples, so its track's defaults are reported.
      const TrackEncryption& defaults = details_[lane.tracks[i]].encryption;
      if (coverage.samples > 0 || !defaults.scheme) continue;
      coverage.schemes = {*defaults.scheme};
      coverage.keyIds = {defaults.defaultKeyId};
    }
  }
  return all;
}

// A stream that cannot seek could not catch up later.
bool CencReader::isWanted(const Lane& lane) const {
  return !canSeek() ||
         std::ranges::any_of(lane.tracks, [this](uint32_t track) { return wanted_[track].load(); });
}

int64_t CencReader::decodeTimeOf(const TrackPacket& packet) const {
  return tracks_[packet.track].timeBase.microseconds(packet.packet->dts);
}

void CencReader::fill(Lane& lane) {
  if (std::exchange(lane.isBehind, false)) {
    lane.held.reset();
    lane.hasEnded = false;
    lane.stream->seek(av_sat_add64(position_, origin_));
  }
  if (lane.held || lane.hasEnded) return;
  lane.held = lane.stream->next();
  lane.hasEnded = !lane.held;
  if (lane.hasEnded) return;
  TrackPacket& packet = *lane.held;
  packet.track = lane.tracks[packet.track];
  const CencTrack& track = details_[packet.track];
  if (packet.format && packet.format->parameters->codec_id != track.parameters->codec_id) {
    fail(PXC_ERROR_UNSUPPORTED, "{} changes from {} to {} part way", name_, track.codecLabel(),
         packet.format->codecLabel());
  }
  const int64_t origin = toTicks(origin_, track.timeBase);
  for (int64_t* time : {&packet.packet->pts, &packet.packet->dts}) *time = av_sat_sub64(*time, origin);
}

std::optional<TrackPacket> CencReader::next() {
  while (true) {
    Lane* earliest = nullptr;
    for (Lane& lane : lanes_) {
      if (!isWanted(lane)) {
        lane.isBehind = true;
        continue;
      }
      fill(lane);
      if (lane.held && (earliest == nullptr || decodeTimeOf(*lane.held) < decodeTimeOf(*earliest->held)))
        earliest = &lane;
    }
    if (earliest == nullptr) return std::nullopt;
    TrackPacket packet = std::exchange(earliest->held, std::nullopt).value();
    position_ = std::max(position_, decodeTimeOf(packet));
    if (packet.packet->size > 0 && (wanted_[packet.track] || !details_[packet.track].isPicture()))
      return packet;
  }
}

bool CencReader::canSeek() const {
  return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.stream->canSeek(); });
}

// A lane seeks when it is next read, so one that is not wanted fetches nothing.
void CencReader::seek(int64_t microseconds) {
  position_ = microseconds;
  for (Lane& lane : lanes_) lane.isBehind = true;
}

void CencReader::interrupt() {
  for (const Lane& lane : lanes_) lane.stream->interrupt();
}

std::optional<LiveWindow> CencReader::liveWindow() const {
  const std::optional<LiveWindow> window = lanes_[0].stream->liveWindow();
  if (!window) return std::nullopt;
  return LiveWindow{std::max<int64_t>(window->start - origin_, 0),
                    std::max<int64_t>(window->target - origin_, 0), window->tolerance};
}

}  // namespace pxc::media
