#include "media/cenc/sample_stream.h"

#include "media/cenc/cue_stream.h"
#include "media/cenc/demuxed_stream.h"
#include "media/cenc/mp4_stream.h"
#include "media/input_kind.h"

namespace pxc::media {

std::vector<Coverage> SampleStream::survey() {
  std::vector<Coverage> tracks(header_.tracks.size());
  while (const std::optional<TrackPacket> found = next()) {
    const AVPacket& packet = *found->packet;
    const int64_t end =
        toMicroseconds(av_sat_add64(packet.pts, packet.duration), header_.tracks[found->track].timeBase);
    if (packet.size > 0) tracks[found->track].add(packet.size, end, found->protection.get());
  }
  return tracks;
}

std::unique_ptr<SampleStream> openSampleStream(std::unique_ptr<Source> source, const StreamOptions& options) {
  const Bytes head = source->read(0, kInputHeadSize);
  const InputKind kind = inputKindOf(head);
  if (kind == InputKind::Mp4) return std::make_unique<Mp4Stream>(std::move(source), options);
  if (kind == InputKind::WebVtt || kind == InputKind::Xml) return openCueStream(*source, kind);
  if (const char* demuxer = demuxerFor(head)) return openDemuxedStream(std::move(source), demuxer, options);
  failOtherKind(source->location().name, head);
}

}  // namespace pxc::media
