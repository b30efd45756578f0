#include "media/manifest/segment_loader.h"

#include "media/input_kind.h"
#include "media/manifest/segment_check.h"

namespace pxc::media {
namespace {

// Each track is fetched this far ahead.
constexpr int64_t kMaxBufferedTime = 30000000;
constexpr uint64_t kMaxBufferedBytes = 64 * kMiB;
// In bits a second. It chooses the first segment, which is abandoned if this is far too high.
constexpr double kFirstThroughput = 1e6;
// The link's rate varies, and a representation's peaks may pass what it declares.
constexpr double kUsableShare = 0.9;
constexpr double kMinSecondsToAbandon = 0.5;
constexpr size_t kMaxAlternatives = 2;
constexpr int64_t kMinRefreshInterval = 200000;
constexpr int64_t kMaxRefreshInterval = 20000000;
// A live stream has stopped if it gains nothing for this long, and for six segments' time.
constexpr int64_t kMaxSilence = 30000000;

// The download is too slow, and a lower quality would arrive sooner.
struct Abandoned : std::exception {};

void stopMeasuring(const PlannedStep** step) { *step = nullptr; }

bool isLoss(const Error& error) {
  const pxc_status status = error.status();
  return dynamic_cast<const Forbidden*>(&error) == nullptr &&
         dynamic_cast<const Interrupted*>(&error) == nullptr &&
         (status == PXC_ERROR_IO || status == PXC_ERROR_FORMAT || status == PXC_ERROR_TRUNCATED);
}

LoadedSegment endedBy(const std::string& cause) {
  LoadedSegment end;
  end.loss = Damage{Damage::Kind::CutOff, cause};
  return end;
}

}  // namespace

SegmentLoader::SegmentLoader(Manifest& manifest, const KeyFile& keys, StreamingOptions options)
    : manifest_(manifest),
      options_(std::move(options)),
      keys_(keys),
      leftOut_(manifest.mainPeriod().leftOut),
      title_(manifest.presentation().title),
      planner_(manifest, keys_, options_.isForPlayer),
      availability_(manifest.outline().video) {
  bool isEncryptedWhole = false;
  try {
    tracks_ = planner_.chooseTracks();
    isEncryptedWhole = planner_.isEncryptedWhole();
    mainPart_ = planner_.mainPart();
    for (const std::string& what : planner_.passedOver()) reportLeftOut(what);
  } catch (const Error& error) {
    failManifest(outline().name, error);
  }
  if (isEncryptedWhole && options_.onHostDecryption) options_.onHostDecryption();
  if (isEncryptedWhole || !options_.isForPlayer) decryptor_.emplace(keys);
  options_.adapts = options_.adapts && !manifest.fetcher().isLocal();
  lanes_ = std::vector<Lane>(tracks_.size());
  nextRefresh_ =
      Clock::now() + std::chrono::microseconds(std::clamp(availability_.maxSegmentDuration / 2,
                                                          kMinRefreshInterval, kMaxRefreshInterval));
  manifest.fetcher().isCancelled = [this] { return isCancelled(); };
  thread_ = std::thread([this] { run(); });
}

SegmentLoader::~SegmentLoader() {
  interrupt();
  thread_.join();
  manifest_.fetcher().isCancelled = nullptr;
}

void SegmentLoader::describe(StreamHeader& header) const {
  std::ranges::copy(leftOut_, std::back_inserter(header.leftOut));
  if (!title_.empty()) header.metadata.tags.entries.emplace_back("title", title_);
}

void SegmentLoader::reportLeftOut(const std::string& what) {
  const std::lock_guard lock(mutex_);
  if (options_.onWarning && reported_.size() < kMaxAdaptationSets && reported_.insert(what).second)
    options_.onWarning("left out: " + what);
}

void SegmentLoader::reportLoss(size_t lane, const Damage& damage) const {
  if (options_.onDamage) return options_.onDamage(damage);
  const bool isCut = damage.kind == Damage::Kind::CutOff;
  if (isCut || !(outline().video.isLive || tracks_[lane].label.kind == AVMEDIA_TYPE_SUBTITLE))
    fail(isCut ? PXC_ERROR_TRUNCATED : PXC_ERROR_MISSING, "{} is {}: {}", outline().name,
         isCut ? "cut off" : "damaged", damage.cause);
  if (options_.onWarning) options_.onWarning("a part of the stream is skipped: " + damage.cause);
}

std::optional<LoadedSegment> SegmentLoader::take(size_t lane) {
  std::unique_lock lock(mutex_);
  Lane& own = lanes_[lane];
  own.isAwaited = true;
  changed_.notify_all();
  while (own.queue.empty() && !own.hasEnded && !own.error && !isStopping_) {
    // A signal handler cannot notify, so its flag is polled.
    if (options_.isStopped && options_.isStopped()) return std::nullopt;
    changed_.wait_for(lock, std::chrono::milliseconds(100));
  }
  own.isAwaited = false;
  if (isStopping_) throw Interrupted();
  if (own.queue.empty() && own.error) std::rethrow_exception(own.error);
  if (own.queue.empty()) return std::nullopt;
  LoadedSegment loaded = std::move(own.queue.front());
  own.queue.pop_front();
  changed_.notify_all();
  lock.unlock();
  if (loaded.loss) reportLoss(lane, *loaded.loss);
  return loaded.step.kind == PlannedStep::Kind::End ? std::nullopt : std::optional(std::move(loaded));
}

void SegmentLoader::fetchAhead(size_t lane) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(lanes_[lane].fetchesAhead, true)) changed_.notify_all();
}

void SegmentLoader::seek(size_t lane, int64_t time, bool isInside) {
  const std::lock_guard lock(mutex_);
  // Before the first segment, nothing can have expired.
  const bool isEarly = time <= availability_.start;
  lanes_[lane] = {
      {std::min(time, availability_.end - 1), isInside || isEarly, lanes_[lane].position.representation}};
  isOutdated_ = isOutdated_ || loading_ == lane;
}

void SegmentLoader::interrupt() {
  const std::lock_guard lock(mutex_);
  isStopping_ = true;
  changed_.notify_all();
}

Availability SegmentLoader::availability() const {
  const std::lock_guard lock(mutex_);
  return availability_;
}

bool SegmentLoader::Lane::needsSegment() const {
  if (isAtEdge || hasEnded || error) return false;
  if (queue.empty()) return isAwaited || fetchesAhead;
  uint64_t bytes = 0;
  for (const LoadedSegment& each : queue) bytes += each.bytes.size();
  return fetchesAhead && bytes < kMaxBufferedBytes && queue.size() < 256 &&
         position.time - queue.front().step.segment.start < kMaxBufferedTime;
}

void SegmentLoader::run() {
  std::unique_lock lock(mutex_);
  while (!isStopping_) {
    const auto neediest = std::ranges::min_element(
        lanes_, {}, [](const Lane& lane) { return lane.needsSegment() ? lane.position.time : INT64_MAX; });
    const bool isLive = availability_.isLive || std::ranges::any_of(lanes_, &Lane::isAtEdge);
    if (isLive && Clock::now() >= nextRefresh_) {
      refresh(lock);
    } else if (neediest->needsSegment()) {
      advance(neediest - lanes_.begin(), lock);
    } else if (isLive) {
      changed_.wait_until(lock, nextRefresh_);
    } else {
      changed_.wait(lock);
    }
  }
}

// As RFC 8216 asks, a manifest is read again after a segment's time, or after half that if it had not
// changed.
void SegmentLoader::refresh(std::unique_lock<std::mutex>& lock) {
  const Clock::time_point start = Clock::now();
  const TrackPosition position = lanes_[0].position;
  Availability found = availability_;
  std::string failure;
  lock.unlock();
  try {
    manifest_.refresh();
    found = planner_.availabilityOf(tracks_[0], position);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  lock.lock();
  const bool hasGrown = found.end > availability_.end;
  if (hasGrown) latestGrowth_ = start;
  // A cache may serve an older copy.
  if (found.end >= availability_.end) availability_ = found;
  const int64_t segment = availability_.maxSegmentDuration;
  nextRefresh_ = start + std::chrono::microseconds(std::clamp(hasGrown ? segment : segment / 2,
                                                              kMinRefreshInterval, kMaxRefreshInterval));
  const int64_t silence =
      std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - latestGrowth_).count();
  const bool hasStopped = silence > std::max(kMaxSilence, 6 * segment);
  if (failure.empty())
    failure = fmt::format("it is live, and has gained no segment for {} seconds", silence / 1000000);
  for (Lane& lane : lanes_) {
    if (!std::exchange(lane.isAtEdge, false) || !hasStopped) continue;
    lane.queue.push_back(endedBy(failure));
    lane.hasEnded = true;
  }
  changed_.notify_all();
}

std::optional<double> SegmentLoader::budgetFor(size_t lane) const {
  if (!options_.adapts || lane != 0) return std::nullopt;
  double budget =
      kUsableShare * (throughput_.seconds > 0 ? throughput_.bits / throughput_.seconds : kFirstThroughput);
  for (const Lane& other : std::span(lanes_).subspan(1))
    budget -= other.fetchesAhead ? static_cast<double>(other.bandwidth) : 0;
  return budget;
}

void SegmentLoader::advance(size_t lane, std::unique_lock<std::mutex>& lock) {
  const TrackPosition position = lanes_[lane].position;
  const std::optional<double> budget = budgetFor(lane);
  loading_ = lane;
  lock.unlock();
  std::optional<LoadedSegment> loaded;
  std::exception_ptr failure;
  try {
    loaded = load(lane, position, budget);
  } catch (const Abandoned&) {
  } catch (const Error& error) {
    failure = std::make_exception_ptr(
        Error(error.status(), fmt::format("cannot read {}: {}", outline().name, error.what())));
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  loading_.reset();
  if (std::exchange(isOutdated_, false)) return;
  changed_.notify_all();
  Lane& own = lanes_[lane];
  own.error = failure;
  if (!loaded) return;
  const PlannedStep& step = loaded->step;
  own.isAtEdge = step.kind == PlannedStep::Kind::Wait;
  own.hasEnded = step.kind == PlannedStep::Kind::End;
  if (own.isAtEdge) return;
  if (step.kind == PlannedStep::Kind::Gap) own.position = {step.segment.end, true, position.representation};
  if (step.kind == PlannedStep::Kind::Fetch) {
    own.position = {std::min(step.segment.end, step.period.to), false, step.representation};
    own.bandwidth = step.bandwidth;
  }
  own.queue.push_back(std::move(*loaded));
}

// The first track's playlist cannot be done without.
LoadedSegment SegmentLoader::plan(size_t lane, const TrackPosition& position, std::optional<double> budget,
                                  const std::set<std::string>& avoided) {
  try {
    const PlannedStep step = planner_.next(tracks_[lane], position, budget, avoided);
    if (step.isCutOff) return endedBy("a playlist that is on demand lacks its #EXT-X-ENDLIST");
    if (lane == 0 && step.kind == PlannedStep::Kind::Fetch) {
      for (const std::string& what : planner_.unreadAt(step.segment.end - 1)) reportLeftOut(what);
    }
    return {step};
  } catch (const Stalled& error) {
    return endedBy(error.what());
  } catch (const Error& error) {
    if (lane == 0 || !isLoss(error)) throw;
    return {.loss = Damage{Damage::Kind::Corrupt, error.what()}};
  }
}

// A player tries a missing segment in other qualities too.
LoadedSegment SegmentLoader::load(size_t lane, const TrackPosition& position, std::optional<double> budget) {
  std::set<std::string> avoided;
  while (true) {
    LoadedSegment loaded = plan(lane, position, budget, avoided);
    const PlannedStep& step = loaded.step;
    if (step.kind != PlannedStep::Kind::Fetch || step.segment.isGap) return loaded;
    const Extent<int64_t> span = {step.segment.start - outline().video.start,
                                  step.segment.end - outline().video.start};
    try {
      fetch(loaded, budget.has_value());
      if (step.followsExpiry)
        loaded.loss = Damage{Damage::Kind::Corrupt, "segments have expired before they could be fetched"};
      return loaded;
    } catch (const Stalled& error) {
      return endedBy(error.what());
    } catch (const Error& error) {
      if (!isLoss(error)) throw;
      loaded.bytes.clear();
      if (step.isNewest) {
        loaded.step.kind = PlannedStep::Kind::Wait;
        return loaded;
      }
      if (step.segment.mayBeAbsent && dynamic_cast<const Refused*>(&error) != nullptr) return loaded;
      if (budget && avoided.size() < kMaxAlternatives && avoided.insert(step.representation).second) continue;
      loaded.loss = Damage{.kind = Damage::Kind::Corrupt, .cause = error.what(), .microseconds = span};
      return loaded;
    }
  }
}

void SegmentLoader::fetch(LoadedSegment& loaded, bool isMeasured) {
  Fetcher& fetcher = manifest_.fetcher();
  const Segment& segment = loaded.step.segment;
  const auto naming = [&](const Resource& resource, const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      fail(error.status(), "{}: {}", fetcher.nameOf(resource.url), error.what());
    }
  };
  HostDecryptor* decryptor = decryptor_ ? &*decryptor_ : nullptr;
  if (const std::optional<Resource>& resource = segment.initialisation) {
    Bytes bytes = *manifest_.initialisation(*resource);
    // Some packagers leave it clear, though it follows the key in the playlist.
    if (inputKindOf(bytes) != InputKind::Mp4)
      naming(*resource, [&] { openWhole(*resource, decryptor, bytes); });
    if (const InputKind kind = inputKindOf(bytes); kind != InputKind::Mp4 && kind != InputKind::WebM &&
                                                   kind != InputKind::TransportStream &&
                                                   kind != InputKind::WebVtt)
      fail(PXC_ERROR_FORMAT, "{}: it is {}, and not an initialisation segment", fetcher.nameOf(resource->url),
           describeInput(bytes).value_or("of an unknown kind"));
    loaded.initialisation = std::make_shared<Bytes>(std::move(bytes));
  }
  loaded.name = fetcher.nameOf(segment.media.url);
  fetcher.retry([&] {
    const Owned<const PlannedStep*, stopMeasuring> guard(&measured_);
    if (isMeasured) measured_ = &loaded.step;
    loaded.bytes = fetcher.read(segment.media, kMaxSegmentSize);
    if (isMeasured) noteDownload();
    naming(segment.media, [&] {
      openWhole(segment.media, decryptor, loaded.bytes);
      if (inputKindOf(*loaded.initialisation) != InputKind::WebVtt)
        checkSegment(*loaded.initialisation, loaded.bytes);
    });
  });
  loaded.audioTimestamp = takeAudioTimestamp(loaded.bytes);
}

void SegmentLoader::noteDownload() {
  const Fetcher::Progress& progress = manifest_.fetcher().progress();
  throughput_ = {throughput_.bits / 2 + 8 * static_cast<double>(progress.received),
                 throughput_.seconds / 2 + progress.seconds()};
}

bool SegmentLoader::isCancelled() {
  const Fetcher::Progress& progress = manifest_.fetcher().progress();
  if (measured_ != nullptr && progress.size && progress.received > 0 &&
      progress.seconds() > kMinSecondsToAbandon) {
    const double duration = static_cast<double>(measured_->segment.end - measured_->segment.start) / 1e6;
    const auto received = static_cast<double>(progress.received);
    const double rate = 8 * received / progress.seconds();
    const bool fallsBehind =
        rate < static_cast<double>(measured_->bandwidth) &&
        static_cast<double>(*progress.size) / received * progress.seconds() > 1.5 * duration;
    const double replacement = duration * std::max(rate, static_cast<double>(measured_->lowestBandwidth));
    if (fallsBehind && measured_->bandwidth > measured_->lowestBandwidth &&
        replacement < 8 * (static_cast<double>(*progress.size) - received)) {
      throughput_ = {8 * received, progress.seconds()};
      throw Abandoned();
    }
  }
  const std::lock_guard lock(mutex_);
  return isStopping_ || isOutdated_;
}

}  // namespace pxc::media
