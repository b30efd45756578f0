// Fetches every track's segments ahead of their reader, one at a time and on a thread of its own. One
// download at a time shows the link's true rate, and lets all share a connection and cookies.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "media/cenc/host_decryptor.h"
#include "media/manifest/planner.h"
#include "media/manifest/streaming.h"

namespace pxc::media {

struct LoadedSegment {
  PlannedStep step;
  std::string name{};
  std::shared_ptr<const Bytes> initialisation = std::make_shared<Bytes>();
  Bytes bytes{};  // empty for a gap
  std::optional<int64_t> audioTimestamp{};
  std::optional<Damage> loss{};  // what is missing here or just before
};

// A lane is the index of a track. Times are in microseconds.
class SegmentLoader : public NonCopyable {
 public:
  SegmentLoader(Manifest& manifest, const KeyFile& keys, StreamingOptions options);
  ~SegmentLoader() override;

  const Manifest::Outline& outline() const { return manifest_.outline(); }
  const std::vector<PlannedTrack>& tracks() const { return tracks_; }
  // Returns the title and what is left out, for the first lane's header.
  void describe(StreamHeader& header) const;
  const DamageHandler& onDamage() const { return options_.onDamage; }
  // Says once that something is not read. Any thread may call it.
  void reportLeftOut(const std::string& what);
  std::optional<int64_t> mainPart() const { return mainPart_; }
  // Reports something that a lane cannot have, as StreamingOptions says.
  void reportLoss(size_t lane, const Damage& damage) const;

  // Waits for the lane's next segment, and returns nothing at its end. It fetches ahead only if asked to.
  std::optional<LoadedSegment> take(size_t lane);
  void fetchAhead(size_t lane);
  void seek(size_t lane, int64_t time, bool isInside);
  // These two may be called from any thread.
  void interrupt();
  Availability availability() const;

  // The reader's thread keeps here what it adds to the media's times on each timeline, so that lanes agree.
  std::map<std::string, int64_t> anchors;

 private:
  using Clock = std::chrono::steady_clock;

  struct Lane {
    TrackPosition position{INT64_MIN / 4};
    std::deque<LoadedSegment> queue{};
    uint64_t bandwidth = 0;
    bool isAwaited = false;
    bool fetchesAhead = false;
    bool isAtEdge = false;  // it has nothing more until the manifest is read again
    bool hasEnded = false;
    std::exception_ptr error{};

    bool needsSegment() const;
  };

  // Recent downloads of video, of which each counts half as much as the next.
  struct Throughput {
    double bits = 0;
    double seconds = 0;
  };

  void run();
  void refresh(std::unique_lock<std::mutex>& lock);
  void advance(size_t lane, std::unique_lock<std::mutex>& lock);
  std::optional<double> budgetFor(size_t lane) const;
  LoadedSegment load(size_t lane, const TrackPosition& position, std::optional<double> budget);
  LoadedSegment plan(size_t lane, const TrackPosition& position, std::optional<double> budget,
                     const std::set<std::string>& avoided);
  void fetch(LoadedSegment& loaded, bool isMeasured);
  void noteDownload();
  bool isCancelled();

  Manifest& manifest_;
  StreamingOptions options_;
  KeyIndex keys_;
  std::vector<PlannedTrack> tracks_;
  std::vector<std::string> leftOut_;
  std::string title_;
  std::optional<int64_t> mainPart_;

  // Only the thread uses these.
  Planner planner_;
  std::optional<HostDecryptor> decryptor_;
  Throughput throughput_;
  const PlannedStep* measured_ = nullptr;  // the download that may be abandoned
  Clock::time_point nextRefresh_;
  Clock::time_point latestGrowth_ = Clock::now();

  mutable std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  std::vector<Lane> lanes_;
  Availability availability_;
  std::set<std::string> reported_;
  std::optional<size_t> loading_;  // the lane at work
  bool isOutdated_ = false;        // that lane has sought since
  bool isStopping_ = false;
  std::thread thread_;
};

}  // namespace pxc::media
