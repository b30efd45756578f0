#include "media/sealing/sealer.h"

#include "engine/cpu/backend.h"
#include "frames/recipients.h"
#include "media/description.h"

namespace pxc::media {
namespace {

constexpr uint64_t kMaxWaitingSize = 16 * kMiB;
constexpr uint64_t kBatchSize = 2 * kMiB;
// While a rendition's decoder and encoder hold this many pictures, the source's own wait.
constexpr uint64_t kMaxEncoderDelay = 64;

std::unique_ptr<Key> userKeyFor(Backend& host, const Audience& audience) {
  const auto* key = std::get_if<NamedKey>(&audience);
  return key != nullptr ? host.importKey({nullptr, key->secret.size()}, key->secret)
                        : age::generateKey(host, frames::kBaseKeySize);
}

Bytes recipientsFor(Backend& host, const Key& userKey, const frames::Preamble& preamble,
                    const Audience& audience) {
  const auto* recipients = std::get_if<std::vector<age::Recipient>>(&audience);
  if (recipients == nullptr) return {};
  return frames::wrapBaseKey(host, *frames::baseKeyOf(host, userKey, preamble), preamble, *recipients);
}

frames::Preamble preambleFor(std::span<Framer* const> framers, const Audience& audience, int64_t duration) {
  if (framers.size() >= frames::kMaxTracks)
    fail(PXC_ERROR_LIMIT, "{} tracks are past the limit of {}", framers.size(), frames::kMaxTracks - 1);
  frames::Preamble preamble{.version = frames::kLatestVersion, .duration = duration};
  const auto* key = std::get_if<NamedKey>(&audience);
  append(preamble.keyName, key != nullptr ? ByteView(key->id) : viewOf(frames::kRecipientsOnlyKeyName));
  for (const Framer* framer : framers) preamble.tracks.push_back(framer->describe());
  preamble.tracks.push_back({frames::TrackKind::Description, {}, {}});
  return preamble;
}

}  // namespace

Sealer::Sealer(const Output& output, const Audience& audience, std::vector<Framer*> framers,
               Contents contents, int64_t duration)
    : framers_(std::move(framers)),
      host_(cpu::createBackend()),
      userKey_(userKeyFor(*host_, audience)),
      sender_(*host_, *userKey_, preambleFor(framers_, audience, duration)),
      writer_(output.url, output.name, sender_.preamble(),
              recipientsFor(*host_, *userKey_, sender_.preamble(), audience)) {
  userKey_.reset();
  for (const Framer* framer : framers_) contents.tracks.push_back(framer->info().copy());
  writeDescription(contents, [this](ByteView payload) { writeToLastTrack(payload, 0); });
}

void Sealer::writeToLastTrack(ByteView payload, int64_t microseconds) {
  const auto track = static_cast<uint32_t>(framers_.size());
  writer_.write(track, sender_.seal(track, {}, payload), microseconds);
}

bool Sealer::isAwaited(const Framer& framer) {
  return framer.ready().empty() && !framer.isFinished() && !framer.isSparse();
}

bool Sealer::mustWait(bool awaitsPictures) const {
  if (awaitsPictures && lacksPictures()) return true;
  uint64_t waitingSize = 0;
  bool awaitsAny = false;
  for (const Framer* framer : framers_) {
    waitingSize += framer->readySize();
    awaitsAny = awaitsAny || isAwaited(*framer);
  }
  const bool awaitsRendition = lacksPictures() && !framers_[0]->info().sourceIndex;
  return awaitsAny &&
         waitingSize < kMaxWaitingSize + (awaitsRendition ? kMaxEncoderDelay * maxSampleSize_ : 0);
}

int64_t Sealer::microsecondsOf(uint32_t track, int64_t time) const {
  return sender_.preamble().tracks[track].timeBase.microseconds(time);
}

std::optional<uint32_t> Sealer::earliestTrack() const {
  const auto timeOf = [this](uint32_t track) {
    return microsecondsOf(track, framers_[track]->ready().front().decodeTime);
  };
  std::optional<uint32_t> earliest;
  for (uint32_t track = 0; track < framers_.size(); ++track) {
    if (!framers_[track]->ready().empty() && (!earliest || timeOf(track) < timeOf(*earliest)))
      earliest = track;
  }
  return earliest;
}

void Sealer::write(Placed placed) {
  auto& [track, sample] = placed;
  if (track == framers_.size()) return writeToLastTrack(sample.payload, sample.decodeTime);
  const bool isKey = sample.header.key;
  // A key frame is stored under its presentation time, so that a seek never lands past its target.
  const int64_t time = microsecondsOf(track, isKey ? sample.header.time : sample.decodeTime);
  writer_.write(track, sender_.seal(track, std::move(sample.header), sample.payload), time, isKey);
}

void Sealer::waitForBatch() {
  if (running_.valid()) running_.get();
}

void Sealer::queue(Placed placed) {
  if (!afterBatch_) return write(std::move(placed));
  batchSize_ += placed.sample.payload.size() + sizeof placed;
  batch_.push_back(std::move(placed));
  if (batchSize_ < kBatchSize) return;
  waitForBatch();
  batchSize_ = 0;
  running_ = std::async(std::launch::async, [this, batch = std::exchange(batch_, {})]() mutable {
    for (Placed& each : batch) write(std::move(each));
    afterBatch_();
  });
}

void Sealer::writeReady(bool awaitsPictures) {
  for (const Framer* framer : framers_) {
    if (!framer->ready().empty())
      maxSampleSize_ = std::max(maxSampleSize_, framer->ready().back().payload.size());
  }
  while (!mustWait(awaitsPictures)) {
    for (Framer* framer : framers_) {
      if (isAwaited(*framer)) framer->flush();
    }
    const std::optional<uint32_t> track = earliestTrack();
    if (!track) return;
    Placed placed{*track, framers_[*track]->takeReady()};
    if (!framers_[*track]->isSparse())
      position_ = std::max(position_, microsecondsOf(*track, placed.sample.decodeTime));
    queue(std::move(placed));
  }
}

void Sealer::writeRemainder(Bytes payload) {
  queue({static_cast<uint32_t>(framers_.size()), {{}, std::move(payload), position_}});
}

uint64_t Sealer::finish() {
  for (Framer* framer : framers_) framer->finish();
  writeReady(false);
  waitForBatch();
  for (Placed& placed : std::exchange(batch_, {})) write(std::move(placed));
  for (uint32_t track = 0; track < framers_.size(); ++track) {
    if (!framers_[track]->isSparse())
      position_ = std::max(position_, microsecondsOf(track, framers_[track]->endTime()));
  }
  for (uint32_t track = 0; track <= framers_.size(); ++track)
    writer_.write(track, sender_.finish(track, track < framers_.size() ? framers_[track]->endTime() : 0),
                  position_);
  return writer_.finish();
}

}  // namespace pxc::media
