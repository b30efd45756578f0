#include "frames/desktop/sender.h"

#include <unistd.h>

#include "base/secret.h"
#include "engine/cpu/backend.h"

namespace pxc::frames {

DesktopSender::DesktopSender(DesktopSettings settings)
    : settings_(settings),
      process_(getpid()),
      backend_(cpu::createBackend()),
      hpke_(*backend_, viewOf(kStreamKeyInfo)),
      rateControl_(settings.quality) {}

void DesktopSender::checkProcess() const {
  if (getpid() != process_) fail(PXC_ERROR_STATE, "a sender cannot be used after fork; make a new one");
}

void DesktopSender::update(const PixelView& desktop, std::optional<std::span<const Area>> damage) {
  checkPictureSize(desktop.size);
  if (!planner_ || planner_->planned().size() != desktop.size) {
    planner_ = Planner(desktop.size, settings_.allowsLossy);
    keyFrameIsDue_ = true;
    damage.reset();
  }
  if (!damage) return planner_->take(Area::of(desktop.size), desktop);
  for (const Area area : *damage) planner_->take(area, desktop);
}

void DesktopSender::setCursor(const PixelView& shape, Point hotSpot) {
  cursor_ = encodeCursor(shape, hotSpot);
  cursorIsDue_ = true;
}

void DesktopSender::openStream(const PublicKey& recipient) {
  Secret secret(kStreamKeySize);
  fillRandom(secret.bytes());
  const std::unique_ptr<Key> key = backend_->importKey({nullptr, kStreamKeySize}, secret.view());
  auto stream =
      std::make_unique<Sender>(*backend_, *key, Preamble{.tracks = {{TrackKind::Picture, {1, 1000000}}}});
  grant_ = Grant{hpke_.wrap(*key, kStreamKeySize, recipient, hpke_.generateKeyPair()),
                 stream->preamble().serialise()}
               .serialise();
  stream_ = std::move(stream);
  recipient_ = recipient;
  ended_ = false;
}

void DesktopSender::accept(ByteView request) {
  checkProcess();
  const Request parsed = parseRequest(request);
  if (const auto* offer = std::get_if<KeyOffer>(&parsed)) {
    // An offer comes again if its grant was lost.
    if (!stream_ || offer->publicKey != recipient_) openStream(offer->publicKey);
    grantIsDue_ = keyFrameIsDue_ = true;
  } else if (std::get<KeyFrameRequest>(parsed).counter > latestKeyFrame_) {
    // An older request is already answered by a key frame that is on its way.
    keyFrameIsDue_ = true;
  }
}

std::optional<Point> DesktopSender::shownPointer() const {
  const Area place = Area{0, 0, 1, 1} + Offset{std::min<int>(pointer_.x, kMaxPictureSide),
                                               std::min<int>(pointer_.y, kMaxPictureSide)};
  return planner_->planned().bounds().contains(place) ? std::optional(place.corner()) : std::nullopt;
}

void DesktopSender::planFrame(int64_t time, bool isKey) {
  // Nothing may be left waiting when the stream ends.
  unsent_ = budget_ > 0 || isKey || finishing_ ? planner_->plan(time, isKey, budget_)
                                               : planner_->planSmallChanges(time);
  uint64_t jpegPixels = 0;
  for (const Region& region : unsent_)
    jpegPixels += region.encoding == Encoding::Jpeg ? region.area.pixelCount() : 0;
  frameQuality_ = rateControl_.qualityFor(jpegPixels, budget_);
}

Bytes DesktopSender::nextOfFrame(int64_t time) {
  const bool isKey = keyFrameIsDue_;
  // If anything below throws, the receiver will lack what the planner thinks it has, and will need a key
  // frame.
  keyFrameIsDue_ = true;
  if (isKey || unsent_.empty()) planFrame(time, isKey);
  const bool withCursor = cursor_ && (isKey || cursorIsDue_);
  Bytes message;
  if (!unsent_.empty() || withCursor || shownPointer() != sentPointer_) {
    const size_t count = regionsInOneMessage(unsent_);
    CodedUpdate update =
        encodeUpdate(planner_->planned(), std::span(unsent_).first(count), frameQuality_, workers_);
    rateControl_.learn(update.picture, update.payload.size(), frameQuality_);
    if (withCursor) update.add(cursor_->rectangle, cursor_->payload);
    unsent_.erase(unsent_.begin(), unsent_.begin() + static_cast<ptrdiff_t>(count));
    if (isKey) latestKeyFrame_ = stream_->nextCounter(kDesktopTrack);
    sentPointer_ = shownPointer();
    message = stream_->seal(kDesktopTrack,
                            {.key = isKey,
                             .time = time,
                             .picture = std::move(update.picture),
                             .more = !unsent_.empty(),
                             .pointer = sentPointer_},
                            update.payload);
  }
  keyFrameIsDue_ = cursorIsDue_ = false;
  return message;
}

Bytes DesktopSender::next(int64_t time) {
  checkProcess();
  if (std::exchange(grantIsDue_, false)) return grant_;
  if (!stream_ || ended_) return {};
  Bytes message = planner_ ? nextOfFrame(time) : Bytes{};
  if (!message.empty() || !finishing_) return message;
  ended_ = true;
  return stream_->seal(kDesktopTrack, {.key = false, .last = true, .time = time}, {});
}

}  // namespace pxc::frames
