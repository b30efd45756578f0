#include "media/manifest/file_index.h"

#include <bit>

#include "media/ebml.h"
#include "media/mp4/movie.h"

namespace pxc::media {
namespace {

constexpr uint64_t kIndexSearchSize = 64 * kKiB;

// The last point is the end.
struct IndexedFile {
  uint32_t timeScale;
  std::vector<mp4::SeekPoint> points;
};

std::optional<Extent<uint64_t>> findSidx(ByteView head) {
  for (uint64_t at = 0; at < head.size();) {
    const std::optional<mp4::BoxHeader> box = mp4::BoxHeader::parse(head.subspan(at), UINT32_MAX);
    if (!box || box->size >= UINT32_MAX || !mp4::canStartAFile(box->type) || box->type == "moof") break;
    if (box->type == "sidx") return {{at, at + box->size}};
    at += box->size;
  }
  return std::nullopt;
}

IndexedFile readSidx(ByteView bytes, uint64_t offset) {
  const std::optional<Extent<uint64_t>> place = findSidx(bytes);
  if (!place || place->to > bytes.size()) fail(PXC_ERROR_FORMAT, "its indexRange holds no segment index");
  const ByteView body = mp4::boxesIn(bytes.first(place->to)).back().body;
  mp4::FullBox fields(body);
  fields.bytes(4);
  const auto timeScale = fields.number<int32_t>();
  fields.require(timeScale > 0);
  return {static_cast<uint32_t>(timeScale), mp4::seekPointsIn(body, offset + place->to)};
}

// The last cluster ends where the Cues begin, or else with the file.
IndexedFile readCues(ByteView header, ByteView bytes, uint64_t offset) {
  const std::optional<ebml::Element> segment = ebml::findLast(header, ebml::kSegment);
  const std::optional<ebml::Element> info = segment ? segment->child(ebml::kInfo) : std::nullopt;
  const std::optional<ebml::Element> length = info ? info->child(ebml::kDuration) : std::nullopt;
  const uint64_t tick = info ? info->number(ebml::kTimestampScale).value_or(1000000) : 0;
  if (!length || tick == 0 || 1000000000 % tick != 0) fail(PXC_ERROR_FORMAT, "its WebM header is malformed");
  IndexedFile file{static_cast<uint32_t>(1000000000 / tick), {}};
  const auto ticksIn = [](uint64_t time) { return static_cast<int64_t>(std::min(time, mp4::kMaxTime)); };
  ebml::Element cues = ebml::Element::at(bytes).value_or(ebml::Element{});
  while (const std::optional<ebml::Element> point = cues.takeChild()) {
    const std::optional<ebml::Element> place = point->child(ebml::kCueTrackPositions);
    const std::optional<uint64_t> cluster = place ? place->number(ebml::kCueClusterPosition) : std::nullopt;
    const uint64_t start = (segment->body.data() - header.data()) + cluster.value_or(0);
    if (cluster && (file.points.empty() || start > file.points.back().offset))
      file.points.push_back({start, ticksIn(point->number(ebml::kCueTime).value_or(0))});
  }
  if (file.points.empty()) fail(PXC_ERROR_FORMAT, "its indexRange holds no cues");
  const uint64_t bits = readBigEndian(length->body.first(std::min<size_t>(length->body.size(), 8)));
  const double duration =
      length->size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  const int64_t end = duration > 0 && duration < 1e15 ? std::llround(duration) : 0;
  file.points.push_back({offset > file.points.back().offset ? offset : UINT64_MAX,
                         std::max(end, file.points.back().decodeTime + 1)});
  return file;
}

}  // namespace

std::optional<SegmentIndex> readFileIndex(ResourceReader& reader, const std::string& url,
                                          std::optional<Extent<uint64_t>> range, Segment common,
                                          int64_t limit) {
  if (!range) range = findSidx(reader.readUpTo({url, 0, kIndexSearchSize}));
  if (!range) return std::nullopt;
  if (!common.initialisation) common.initialisation = Resource{url, 0, range->from};
  const Bytes bytes = reader.readUpTo({url, range->from, range->to});
  IndexedFile file = ebml::startsWith(bytes, ebml::kCues)
                         ? readCues(reader.readUpTo(*common.initialisation), bytes, range->from)
                         : readSidx(bytes, range->from);
  SegmentIndex index(file.timeScale, 0, *common.offset);
  for (size_t i = 0; i + 1 < file.points.size() && index.microsecondsOf(file.points[i].decodeTime) < limit;
       ++i)
    index.add(file.points[i].decodeTime, file.points[i + 1].decodeTime - file.points[i].decodeTime);
  index.make = [url, common, points = std::move(file.points)](uint64_t place, int64_t /*time*/) {
    Segment segment = common;
    segment.media = {url, points[place].offset, points[place + 1].offset};
    return segment;
  };
  return index;
}

}  // namespace pxc::media
