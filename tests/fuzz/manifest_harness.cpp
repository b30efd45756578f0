#include "tests/fuzz/manifest_harness.h"

#include "media/input_kind.h"
#include "media/manifest/dash.h"
#include "media/manifest/hls.h"
#include "media/text/cues.h"

namespace pxc::test {
namespace {

void requireOfManifest(bool condition, const char* what) {
  if (!condition) fail(PXC_ERROR_INTERNAL, "invariant violated: {}", what);
}

size_t walkSegments(const media::SegmentIndex& index) {
  if (index.count() == 0) return 0;
  size_t count = 0;
  for (const int64_t start : {index.extent().from, index.extent().to - 1}) {
    std::optional<media::Segment> segment = index.containing(start);
    for (int left = 8; segment && left > 0; --left, ++count) {
      requireOfManifest(segment->start <= segment->end && segment->end <= index.extent().to,
                        "a segment is within its index");
      const int64_t end = segment->end;
      segment = index.following(end);
      requireOfManifest(!segment || segment->end > end, "each segment ends after the one before");
    }
  }
  return count;
}

}  // namespace

Bytes MemoryServer::readUpTo(const media::Resource& resource) {
  ByteView file = find_(resource.url);
  file = file.first(std::min<uint64_t>(resource.end, file.size()));
  file = file.subspan(std::min<uint64_t>(resource.start, file.size()));
  return {file.begin(), file.end()};
}

size_t fuzzManifest(ByteView input) {
  const auto zero = std::ranges::find(input, 0);
  const media::ResourceReader::Document document{{input.begin(), zero}, "http://host.invalid/a/manifest"};
  MemoryServer server([&](const std::string&) {
    return ByteView(zero == input.end() ? input.begin() : zero + 1, input.end());
  });
  const media::Presentation presentation =
      (media::inputKindOf(input) == media::InputKind::Playlist ? media::parseHls
                                                               : media::parseDash)(document);
  requireOfManifest(!presentation.periods.empty(), "there is a period");
  size_t count = 0;
  for (const media::Period& period : presentation.periods) {
    requireOfManifest(period.start < period.end && !period.sets.empty(), "a period has a length and a track");
    for (const media::AdaptationSet& set : period.sets) {
      requireOfManifest(!set.representations.empty(), "a track has a representation");
      requireOfManifest(media::findContinuation(period, set.label, "") != nullptr,
                        "a track continues itself");
      for (const media::Representation& representation : set.representations)
        count += walkSegments(representation.readIndex(server));
    }
  }
  return count;
}

void fuzzSubtitles(ByteView input) {
  const media::InputKind kind = media::inputKindOf(input);
  for (const media::TextCue& cue :
       kind == media::InputKind::WebVtt
           ? media::cuesInWebVtt(input)
           : media::cuesInSample(kind == media::InputKind::Xml ? "stpp" : "wvtt", input, 0, 9000000))
    requireOfManifest(cue.start < cue.end && !cue.text.empty(), "a cue has a length and a text");
}

}  // namespace pxc::test
