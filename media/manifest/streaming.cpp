#include "media/manifest/streaming.h"

#include "media/manifest/adaptive_stream.h"
#include "media/manifest/subtitle_stream.h"

namespace pxc::media {

std::unique_ptr<CencReader> openStreams(Manifest& manifest, const KeyFile& keys, StreamingOptions options) {
  const Manifest::Outline& outline = manifest.outline();
  const bool joinsAtEdge = outline.video.isLive &&
                           (options.isForPlayer || !(outline.video.keepsAll || manifest.fetcher().isLocal()));
  const auto loader = std::make_shared<SegmentLoader>(manifest, keys, std::move(options));
  // The other tracks of a live stream begin where its video does.
  std::optional<int64_t> start;
  if (joinsAtEdge) loader->seek(0, outline.video.end - outline.video.liveDelay, false);
  std::vector<std::unique_ptr<SampleStream>> streams;
  for (size_t lane = 0; lane < loader->tracks().size(); ++lane) {
    if (start) loader->seek(lane, *start, true);
    const bool isText = loader->tracks()[lane].label.kind == AVMEDIA_TYPE_SUBTITLE;
    try {
      streams.push_back((isText ? openSubtitleStream : openAdaptiveStream)(loader, lane, start));
    } catch (const NoSegments&) {
      if (lane == 0) throw;
      const TrackLabel& label = loader->tracks()[lane].label;
      loader->reportLeftOut(fmt::format("the audio track {} ({}), which has no segment that can be read",
                                        label.id, label.language));
    }
    if (outline.video.isLive) start = streams[0]->header().start;
  }
  return std::make_unique<CencReader>(outline.name, std::move(streams));
}

}  // namespace pxc::media
