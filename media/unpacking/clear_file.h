// Writes plaintext as an ordinary video file, with every packet as it is wherever the container allows.
#pragma once

#include <map>

#include "media/unpacking/conversion.h"
#include "media/unpacking/track_writer.h"

namespace pxc::media {

class ClearWriter {
 public:
  // The extension of `name` chooses the container. Throws if that cannot hold a video or audio track.
  ClearWriter(const std::string& url, const std::string& name, const Contents& contents);

  // `track` is an index of Contents::tracks, and a rendition's packets are ignored. `orientation` is for a
  // picture in the `jpeg` encoding.
  void write(uint32_t track, Packet packet, uint8_t orientation = 0);
  void endTrack(uint32_t track, int64_t time);
  void finish();
  // Describes what the container could not keep.
  std::vector<std::string> losses() const;

 private:
  struct Track {
    std::unique_ptr<TrackWriter> writer{};  // null if the track is not written
    std::unique_ptr<Conversion> conversion{};
    uint32_t sourceIndex = 0;
    uint32_t dolbyVisionTag = 0;
    Bytes dolbyVisionRecord{};  // if the muxer leaves it out
    Bytes sourceEntry{};
    Bytes wholeEntry{};
    Bytes keptBoxes{};

    bool needsEditing() const;
    Bytes edited(Bytes trak, const std::map<uint32_t, uint32_t>& trackIds) const;
  };

  void addProgrammes(const Contents& contents);
  std::optional<TrackInfo> standInFor(const TrackInfo& given, Track& track) const;
  void addTrack(const TrackInfo& given, Track& track, int64_t origin);
  // Notes what `restoreBoxes` will add, and what this container loses.
  void noteSideData(const TrackInfo& info, Track& track);
  void restoreBoxes() const;
  void leaveOut(const std::string& what);

  std::string url_;
  Container container_;
  Muxer muxer_;
  std::vector<Track> tracks_;
  std::vector<std::string> losses_;
  bool hasOriginal_;      // whether another output would get every byte of the source
  int64_t videoEnd_ = 0;  // in microseconds
  uint64_t uncoveredCount_ = 0;
};

}  // namespace pxc::media
