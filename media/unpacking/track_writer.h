// Gives one track's packets to a muxer, with times and parameter sets that it accepts.
#pragma once

#include <deque>

#include "codec/nal_codec.h"
#include "media/unpacking/container.h"
#include "media/unpacking/edit_list.h"

namespace pxc::media {

class TrackWriter : public NonCopyable {
 public:
  // Adds the track's stream. `origin` is added to its times, and is in microseconds.
  TrackWriter(Muxer& muxer, const Container& container, const TrackInfo& track, int64_t origin);

  const AVStream& stream() const { return stream_; }
  AVRational timeBase() const { return timeBase_; }
  // Returns true if the output shows a picture that the source's edit list hides.
  bool uncovers(const AVPacket& packet) const;
  void write(Packet packet);
  // If the last subtitle lasts longer than an MP4's sample can, ends it at that time and returns true.
  bool shortenLastCue(int64_t microseconds);
  void end(int64_t time);
  bool needsEditList() const { return edits_.isNeeded(); }
  Bytes withEditList(ByteView trak) const { return edits_.applyTo(trak, timeBase_, stream_.time_base); }

 private:
  Packet withCurrentSets(Packet packet);
  bool mustHoldFirst() const;
  void writeFirst(int64_t timeToNext);

  Muxer& muxer_;
  const Container& container_;
  const AVStream& stream_;
  AVRational timeBase_;
  int64_t origin_;
  bool mayReorder_;

  const NalCodec* codec_;
  uint32_t lengthSize_ = 0;
  std::vector<Bytes> laterSets_;  // empty until the decoder's configuration changes

  // Packets are held while later ones may still change their durations or decoding times.
  std::deque<Packet> held_;
  EditList edits_;
  std::optional<int64_t> latest_;  // a decoding time, in the output's ticks
  int64_t latestInSource_ = INT64_MIN;
  int64_t latestTaken_ = 0;
  int64_t latestShown_ = INT64_MIN;
};

}  // namespace pxc::media
