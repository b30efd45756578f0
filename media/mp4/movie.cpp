#include "media/mp4/movie.h"

namespace pxc::mp4 {
namespace {

constexpr uint64_t kSearchStep = 256 * kKiB;

// Some tools pad a file with zeros.
bool isBlankFrom(media::Source& source, uint64_t offset) {
  for (;; offset += kSearchStep) {
    const Bytes bytes = source.read(offset, kSearchStep);
    if (std::ranges::any_of(bytes, std::identity())) return false;
    if (bytes.size() < kSearchStep) return true;
  }
}

std::optional<BoxHeader> headerAt(media::Source& source, uint64_t offset) {
  Bytes start = source.read(offset, 8);
  if (start.size() == 8 && readBigEndian(ByteView(start).first(4)) == 1)
    append(start, source.read(offset + 8, 8));
  std::optional<BoxHeader> box = BoxHeader::parse(start, source.size() - offset);
  if (offset == 0 && (!box || !canStartAFile(box->type))) media::failUnknown(source.location().name);
  const bool isValid = !box || (box->hasPlausibleType() &&
                                (readBigEndian(ByteView(start).first(4)) != 0 || canStartAFile(box->type)));
  if (!start.empty() && std::ranges::count(start, 0) == std::ssize(start) &&
      (!box || isBlankFrom(source, offset + 8)))
    return std::nullopt;
  if (!isValid) failDamaged("no valid box starts where the previous one ends");
  if (box ? box->size > source.size() - offset : !start.empty()) failCutOff(source);
  return box;
}

LoadedBox load(media::Source& source, uint64_t offset, const BoxHeader& box) {
  if (box.size > kMaxIndexSize)
    fail(PXC_ERROR_LIMIT, "the file has a {} box of more than {} MiB", box.type, kMaxIndexSize / kMiB);
  LoadedBox loaded{offset, offset + box.size, source.read(offset + box.bodyStart, box.size - box.bodyStart)};
  if (loaded.body.size() != box.size - box.bodyStart) failCutOff(source);
  return loaded;
}

}  // namespace

void failCutOff(const media::Source& source) {
  fail(PXC_ERROR_TRUNCATED, "{} is cut off", source.location().name);
}

// A pipe cannot return to the `mdat` header once the samples are read, so the box's end is found first.
uint64_t Movie::pastSamples(uint64_t offset) {
  while (!source_.canSeek()) {
    const std::optional<BoxHeader> box = headerAt(source_, offset);
    if (!box || (box->type != "mdat" && box->type != "free")) break;
    offset += box->size;
    if (box->type == "mdat") break;
  }
  return offset;
}

// Skips boxes of other types, but keeps the first `sidx` box that it meets.
std::optional<LoadedBox> Movie::nextBox(uint64_t offset, std::string_view type) {
  while (const std::optional<BoxHeader> box = headerAt(source_, offset)) {
    if (box->type == type) return load(source_, offset, *box);
    if (box->type == "sidx" && !index_) index_ = load(source_, offset, *box);
    if (box->type == "moov")
      joins_.addHeader(offset, load(source_, offset, *box).body, source_.location().name);
    if (type == "moov" && box->type == "mdat" && !source_.canSeek())
      fail(PXC_ERROR_IO, "{} has its header at its end, and cannot seek; save it as a file first",
           source_.location().name);
    offset += box->size;
  }
  if (index_ && offset < indexed().back().offset) failCutOff(source_);
  return std::nullopt;
}

Movie::Movie(media::Source& source, media::DamageHandler onDamage)
    : source_(source), onDamage_(std::move(onDamage)) {
  std::optional<LoadedBox> header = nextBox(0, "moov");
  if (!header) {
    fail(PXC_ERROR_FORMAT,
         "{} has no MP4 header; if it is a stream's segment, give its manifest, or its initialisation "
         "segment too",
         source.location().name);
  }
  header_ = std::move(header->body);
  headerExtent_ = {header->start, header->end};
  tracks_ = tracksIn(header_);
}

int64_t Movie::declaredDuration() const {
  const std::optional<ByteView> box = findBox(header_, "mvex/mehd");
  if (!box) return 0;
  const auto ticks = static_cast<int64_t>(std::min(FullBox(*box).wide(), kMaxTime));
  return frames::TimeBase{1, timeScaleOf(requireBox(header_, "mvhd"))}.microseconds(ticks);
}

bool Movie::isIndexedWhole() {
  if (!index_) return false;
  const Bytes next = source_.read(indexed().back().offset, 8);
  return next.size() < 8 || std::ranges::equal(ByteView(next).subspan(4), viewOf("mfra"));
}

std::vector<SeekPoint> Movie::indexOf(const Track& track) const {
  if (!index_) return {};
  FullBox index(index_->body);
  if (index.number<uint32_t>() != track.id || index.number<uint32_t>() != track.timeScale) return {};
  return indexed();
}

std::vector<SeekPoint> seekPointsIn(ByteView body, uint64_t end) {
  FullBox index(body);
  index.bytes(8);
  SeekPoint next{.decodeTime = static_cast<int64_t>(std::min(index.wide(), kMaxTime))};
  next.offset = end + index.wide();
  std::vector<SeekPoint> seekPoints = {next};
  for (uint32_t left = index.number<uint32_t>() & 0xffff; left > 0; --left) {
    next.offset += index.number<uint32_t>() & 0x7fffffff;
    next.decodeTime += index.number<uint32_t>();
    index.number<uint32_t>();
    seekPoints.push_back(next);
  }
  return seekPoints;
}

// Bytes within the loaded box are served from memory, since a pipe could not fetch them again.
ReadAt Movie::readerBeside(uint64_t end, ByteView body) {
  return [this, end, body](uint64_t offset, uint64_t size) {
    if (offset < end - body.size() || offset > end || size > end - offset) return source_.read(offset, size);
    const ByteView part = body.last(end - offset).first(size);
    return Bytes(part.begin(), part.end());
  };
}

Batch Movie::first() {
  Batch batch{0, headerExtent_.to};
  uint64_t room = maxSampleCount();
  for (const Track& track : tracks_) {
    SampleList& list = batch.lists.emplace_back(track);
    if (track.kind != TrackKind::Other)
      list.add(samplesInTable(track, room), track.table, 0, readerBeside(headerExtent_.to, header_));
    const std::vector<Sample>& samples = list.samples();
    room -= samples.size();
    batch.endTimes.push_back(samples.empty() ? 0 : samples.back().decodeTime + samples.back().duration);
  }
  if (room < maxSampleCount()) batch.end = pastSamples(headerExtent_.to);
  if (readUpTo_ == 0) std::tie(readUpTo_, readTimes_) = std::tie(batch.end, batch.endTimes);
  return batch;
}

std::optional<uint64_t> Movie::searchForFragment(uint64_t offset) {
  for (; source_.canSeek(); offset += kSearchStep) {
    const Bytes bytes = source_.read(offset, kSearchStep + BoxHeader::kMaxSize);
    for (size_t at = 0; at + BoxHeader::kMaxSize <= bytes.size(); ++at) {
      if (startsFragment(ByteView(bytes).subspan(at))) return offset + at;
    }
    if (bytes.size() <= kSearchStep) break;
  }
  return std::nullopt;
}

std::optional<Batch> Movie::fragmentFrom(uint64_t offset, std::vector<int64_t> times) {
  const bool isNew = offset == readUpTo_;
  while (true) {
    try {
      return readFragmentFrom(offset, times, isNew);
    } catch (const ForeignHeader&) {
      throw;
    } catch (const Error& error) {
      const bool isCut = error.status() == PXC_ERROR_TRUNCATED;
      if (!onDamage_ || tracks_.empty() || (!isCut && error.status() != PXC_ERROR_FORMAT)) throw;
      const std::optional<uint64_t> next = searchForFragment(offset + 1);
      const int64_t time = frames::TimeBase{1, tracks_.at(0).timeScale}.microseconds(times.at(0));
      if (!reported_.contains(offset)) {
        onDamage_({.kind = isCut && !next ? media::Damage::Kind::CutOff : media::Damage::Kind::Corrupt,
                   .cause = next ? "a fragment cannot be read"
                                 : "the fragments from there on are missing or unreadable",
                   .microseconds = {{time, time}}});
      }
      reported_.insert(offset);
      if (!next) return std::nullopt;
      offset = *next;
    }
  }
}

std::optional<Batch> Movie::readFragmentFrom(uint64_t offset, std::vector<int64_t> times, bool isNew) {
  const std::optional<LoadedBox> box = isFragmented() ? nextBox(offset, "moof") : std::nullopt;
  if (!box) return std::nullopt;
  const std::vector<Track>& tracks = joins_.tracksAt(box->start);
  Batch batch{box->start, pastSamples(box->end), std::vector<SampleList>(tracks.begin(), tracks.end()),
              isNew ? readTimes_ : std::move(times)};
  FragmentOffsets offsets{box->start, box->start};
  uint64_t room = maxSampleCount();
  std::vector<PlacedFragment> fragments;
  for (const Box& child : boxesIn(box->body)) {
    if (child.type != "traf") continue;
    const auto track = std::ranges::find(tracks, trackIdOf(child.body), &Track::id);
    if (track == tracks.end()) failDamaged("a fragment refers to a missing track");
    fragments.push_back({static_cast<size_t>(track - tracks.begin()), child.body,
                         readFragment(*track, child.body, offsets, room)});
    room -= fragments.back().fragment.samples.size();
  }
  if (isNew) joins_.findRestart(box->start, fragments, readTimes_);
  for (PlacedFragment& placed : fragments) {
    joins_.retime(box->start, placed, batch.endTimes[placed.track]);
    if (tracks[placed.track].kind != TrackKind::Other)
      batch.lists[placed.track].add(std::move(placed.fragment.samples), placed.box, placed.fragment.base,
                                    readerBeside(box->end, box->body));
  }
  if (isNew) std::tie(readUpTo_, readTimes_) = std::tie(batch.end, batch.endTimes);
  return batch;
}

std::optional<LoadedBox> findLeadingFragment(media::Source& source) {
  uint64_t offset = 0;
  for (auto box = headerAt(source, 0); box && box->type != "moov";
       box = headerAt(source, offset += box->size)) {
    if (box->type == "moof") return load(source, offset, *box);
  }
  return std::nullopt;
}

LoadedBox findMovieBox(media::Source& source) {
  uint64_t offset = 0;
  while (const std::optional<BoxHeader> box = headerAt(source, offset)) {
    if (box->type == "moov") return load(source, offset, *box);
    offset += box->size;
  }
  failCutOff(source);
}

}  // namespace pxc::mp4
