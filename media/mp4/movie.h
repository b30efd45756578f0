// An MP4 file's header and fragments, each read as a batch of samples. libavformat 5.1 is not used for this,
// because it gives samples the wrong IV or key id in several kinds of valid file.
#pragma once

#include <set>

#include "media/damage.h"
#include "media/mp4/joins.h"
#include "media/mp4/sample_list.h"
#include "media/source.h"

namespace pxc::mp4 {

// The limit on the size of a `moov`, `moof` or `sidx` box.
constexpr uint64_t kMaxIndexSize = 256 * kMiB;

struct LoadedBox {
  uint64_t start;
  uint64_t end;
  Bytes body;
};

struct Batch {
  uint64_t start;                 // the file offset; 0 for the samples of the `moov` box
  uint64_t end;                   // where the search for the next batch begins
  std::vector<SampleList> lists;  // one for each track
  std::vector<int64_t> endTimes;  // for each track; used if the next fragment has no `tfdt` box
};

// A point at which reading can begin.
struct SeekPoint {
  uint64_t offset;
  int64_t decodeTime;  // in the indexed track's ticks
};

// Returns the fragments that a `sidx` box lists, and then their end. `end` is where the box itself ends.
std::vector<SeekPoint> seekPointsIn(ByteView body, uint64_t end);

class Movie : public NonCopyable {
 public:
  // Throws PXC_ERROR_FORMAT if the source is not an MP4 file. A fragment that is damaged or cut off throws,
  // unless there is a handler: then it is reported and skipped.
  explicit Movie(media::Source& source, media::DamageHandler onDamage = {});

  ByteView header() const { return header_; }
  media::Extent<uint64_t> headerExtent() const { return headerExtent_; }
  const std::vector<Track>& tracks() const { return tracks_; }
  bool isFragmented() const { return findBox(header_, "mvex").has_value(); }
  // Returns whether what has been read so far has a later header, or times that restart.
  bool isJoined() const { return !joins_.isEmpty(); }
  // Returns true if a `sidx` box lists every fragment.
  bool isIndexedWhole();
  // Returns the `mehd` box's duration in microseconds, or 0 if there is none.
  int64_t declaredDuration() const;

  // If the file has a `sidx` box for the track, returns its fragments, and then their end.
  std::vector<SeekPoint> indexOf(const Track& track) const;
  Batch first();
  // Returns nothing at the end.
  std::optional<Batch> after(const Batch& batch) { return fragmentFrom(batch.end, batch.endTimes); }
  std::optional<Batch> fragmentFrom(uint64_t offset, std::vector<int64_t> times);

 private:
  std::optional<LoadedBox> nextBox(uint64_t offset, std::string_view type);
  uint64_t pastSamples(uint64_t offset);
  std::vector<SeekPoint> indexed() const { return seekPointsIn(index_->body, index_->end); }
  std::optional<Batch> readFragmentFrom(uint64_t offset, std::vector<int64_t> times, bool isNew);
  std::optional<uint64_t> searchForFragment(uint64_t offset);
  ReadAt readerBeside(uint64_t end, ByteView body);
  uint64_t maxSampleCount() const { return std::min(kMaxSamples, source_.size()); }

  media::Source& source_;
  media::DamageHandler onDamage_;
  std::set<uint64_t> reported_;  // by offset, since fragments are read more than once
  Bytes header_;
  media::Extent<uint64_t> headerExtent_{};
  std::vector<Track> tracks_;
  Joins joins_{tracks_};
  // How far the file has been read without a jump, and the tracks' end times there.
  uint64_t readUpTo_ = 0;
  std::vector<int64_t> readTimes_;
  std::optional<LoadedBox> index_;
};

// Returns a file's `moov` box, without reading its tracks.
LoadedBox findMovieBox(media::Source& source);
// Returns the first `moof` box, unless a `moov` box comes before it.
std::optional<LoadedBox> findLeadingFragment(media::Source& source);

[[noreturn]] void failCutOff(const media::Source& source);

}  // namespace pxc::mp4
