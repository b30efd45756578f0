#include "media/coverage.h"

namespace pxc::media {

std::vector<Coverage> coverageOf(CencReader& reader) {
  std::vector<Coverage> tracks(reader.tracks().size());
  std::set<std::pair<uint32_t, KeyId>> seen;
  while (const std::optional<mp4::LocatedSample> sample = reader.nextLocation()) {
    Coverage& track = tracks[sample->track];
    ++track.samples;
    track.bytes += sample->size;
    const int64_t end = reader.tracks()[sample->track].timeBase.microseconds(sample->time + sample->duration);
    if (!sample->hidden) track.end = std::max(track.end, end);
    if (!sample->protection) {
      if (track.encryptedSamples == 0) track.clearLead = track.end;
      continue;
    }
    ++track.encryptedSamples;
    track.encryptedBytes += sample->protection->encryptedBytes();
    track.schemes.insert(sample->protection->scheme);
    if (seen.emplace(sample->track, sample->protection->keyId).second)
      track.keyIds.push_back(sample->protection->keyId);
  }
  // An initialisation segment has no samples, so its track's defaults are reported.
  for (size_t index = 0; index < tracks.size(); ++index) {
    const mp4::SampleEntry& entry = reader.details()[index].box->entries[0];
    if (tracks[index].samples > 0 || !entry.scheme) continue;
    tracks[index].schemes = {*entry.scheme};
    tracks[index].keyIds = {entry.encryption.keyId};
  }
  return tracks;
}

}  // namespace pxc::media
