#include "frames/desktop/receiver.h"

#include "codec/decoder_factory.h"

namespace pxc::frames {
namespace {

// After this many consecutive forgeries, the sender is assumed to use another key, as happens when an old
// offer reaches it late.
constexpr int kMaxForgeries = 3;

bool isMessageError(pxc_status status) {
  return status >= PXC_ERROR_AUTHENTICATION || status == PXC_ERROR_LIMIT || status == PXC_ERROR_WEAK_KEY;
}

Error forgery() {
  return {PXC_ERROR_AUTHENTICATION, "a message failed authentication: it is damaged, or of another stream"};
}

Error reasonFor(DesktopDecoder::Result result, uint64_t counter) {
  if (result == DesktopDecoder::Result::Forged) return forgery();
  if (result == DesktopDecoder::Result::Skipped)
    return {PXC_ERROR_MISSING, fmt::format("message {} follows one that was refused", counter)};
  return {PXC_ERROR_FORMAT, fmt::format("message {} is authentic, but its pixels are malformed", counter)};
}

bool passesCheck(const Message& message) {
  try {
    checkUpdate(*message.header.picture, message.frame.ciphertext.size());
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

DesktopReceiver::DesktopReceiver(Backend& backend, uint32_t maxInFlight)
    : backend_(backend),
      maxInFlight_(maxInFlight),
      decoder_(DecoderFactory::of(backend, "desktops").createDesktopDecoder(maxInFlight)),
      hpke_(backend, viewOf(kStreamKeyInfo)) {
  rekey();
}

// The decoder is destroyed first, since its work in flight uses the keys.
DesktopReceiver::~DesktopReceiver() { decoder_.reset(); }

void DesktopReceiver::offer(KeyPair pair) {
  request_ = KeyOffer{pair.publicKey};
  offered_ = std::move(pair);
}

Bytes DesktopReceiver::nextRequest() {
  const std::optional<Request> request = std::exchange(request_, std::nullopt);
  return request ? serialise(*request) : Bytes{};
}

// `counter` is the message's unauthenticated claim. A false value costs only a key frame.
void DesktopReceiver::refuse(const Error& reason, uint64_t counter) {
  if (!refusal_) refusal_ = reason;
  // On a link that duplicates every message, each key frame would otherwise trigger a request for another.
  if (reason.status() == PXC_ERROR_REPEATED && counter == latestKeyFrame_) return;
  if (reason.status() == PXC_ERROR_AUTHENTICATION && !offered_ && ++forgeries_ >= kMaxForgeries) rekey();
  if (offered_) {
    // The offer is repeated, since its grant may be what was lost, and a grant brings a key frame.
    request_ = KeyOffer{offered_->publicKey};
    return;
  }
  const auto* waiting = request_ ? std::get_if<KeyFrameRequest>(&*request_) : nullptr;
  request_ = KeyFrameRequest{
      std::max({nextCounter_, counter, counter + 1, waiting != nullptr ? waiting->counter : 0})};
}

void DesktopReceiver::takeGrant(const Grant& grant) {
  if (keys_ && grant.key.encapsulation == grantedBy_) fail(PXC_ERROR_REPEATED, "the stream key is repeated");
  if (!offered_) fail(PXC_ERROR_AUTHENTICATION, "a stream key came that was not asked for");
  const Preamble preamble = Preamble::parse(grant.preamble);
  const std::unique_ptr<Key> key = hpke_.unwrap(grant.key, *offered_);
  if (!key) fail(PXC_ERROR_AUTHENTICATION, "the stream key is damaged, or was wrapped to another key pair");
  StreamKeys keys = StreamKeys::verify(backend_, *key, preamble);

  settle(true);
  keys_ = std::move(keys);
  grantedBy_ = grant.key.encapsulation;
  offered_.reset();
  request_.reset();
  nextCounter_ = 0;
  latestKeyFrame_ = 0;
  forgeries_ = 0;
  state_.ended = false;
  ++state_.keys;
}

// Returns true if the message can be submitted before the messages in flight finish, and before its own tag
// is checked.
bool DesktopReceiver::canPipeline(const Message& message) const {
  const Header& header = message.header;
  const uint64_t counter = message.frame.header.counter;
  const uint64_t expected = inFlight_.empty() ? nextCounter_ : inFlight_.back().counter + 1;
  return header.picture && !header.last && !state_.ended && counter == expected &&
         (header.key || counter > 0) && passesCheck(message) && decoder_->isReadyFor(*header.picture);
}

// The message must be authentic, and none may be in flight.
void DesktopReceiver::checkOrder(const Message& message) const {
  const Header& header = message.header;
  const uint64_t counter = message.frame.header.counter;
  if (counter < nextCounter_) fail(PXC_ERROR_REPEATED, "message {} is repeated, or came too late", counter);
  if (state_.ended) fail(PXC_ERROR_FORMAT, "the stream goes on after its last message");
  if (!header.picture && !header.last) fail(PXC_ERROR_FORMAT, "message {} has no picture", counter);
  if (header.picture && header.key) return;
  if (counter > nextCounter_)
    fail(PXC_ERROR_MISSING, "message {} is missing: message {} came in its place", nextCounter_, counter);
  if (header.picture && (counter == 0 || header.picture->size != state_.size))
    fail(PXC_ERROR_FORMAT, "message {} needs to be a key frame", counter);
}

void DesktopReceiver::takeFrame(const Message& message) {
  if (!keys_) fail(PXC_ERROR_MISSING, "a frame came before the stream key");
  const Header& header = message.header;
  const SealedPayload payload =
      keys_->track(kDesktopTrack)
          .payloadOf(message.frame, keys_->metadata(kDesktopTrack, message.headerBytes));
  if (inFlight_.size() == maxInFlight_) retire(true);
  if (!canPipeline(message)) {
    settle(true);
    // Report a bad header, or allocate for it, only once it is known to be authentic.
    if (!open(backend_, payload, {})) throw forgery();
    checkOrder(message);
    if (!header.picture) return apply({header, message.frame.header.counter});
    checkUpdate(*header.picture, payload.ciphertext.size());
  }
  decoder_->submit(payload, *header.picture, header.key);
  inFlight_.push_back({header, message.frame.header.counter});
  if (header.picture->size != state_.size || header.last) settle(true);
}

void DesktopReceiver::submit(ByteView message) {
  uint64_t counter = 0;
  bool isLast = false;
  try {
    if (Grant::begins(message)) return takeGrant(Grant::parse(message));
    const Message parsed = Message::parse(message);
    counter = parsed.frame.header.counter;
    isLast = parsed.header.last;
    takeFrame(parsed);
  } catch (const Error& error) {
    if (!isMessageError(error.status())) throw;
    // Earlier messages finish first, so that their errors take precedence.
    settle(true);
    // A stream that has ended has no more key frames.
    if (isLast && !state_.ended && !offered_) rekey();
    refuse(error, counter);
  }
}

void DesktopReceiver::apply(const Submitted& message) {
  const Header& header = message.header;
  nextCounter_ = message.counter + 1;
  if (header.key) latestKeyFrame_ = message.counter;
  forgeries_ = 0;
  state_.time = header.time;
  state_.ended = header.last;
  if (!header.picture) return;
  bool drew = state_.partial;
  for (const Rectangle& rectangle : header.picture->rectangles) {
    drew = drew || rectangle.encoding != Encoding::Cursor;
    if (rectangle.encoding != Encoding::Cursor) continue;
    state_.cursorSize = rectangle.size;
    state_.hotSpot = {rectangle.x, rectangle.y};
  }
  state_.size = header.picture->size;
  state_.pointer = header.pointer;
  state_.partial = header.more;
  if (drew && !header.more) ++state_.pictures;
}

bool DesktopReceiver::retire(bool wait) {
  const std::optional<DesktopDecoder::Result> result = decoder_->retire(wait);
  if (!result) return false;
  const Submitted message = std::move(inFlight_.front());
  inFlight_.pop_front();
  if (result == DesktopDecoder::Result::Applied) {
    apply(message);
  } else {
    refuse(reasonFor(*result, message.counter), message.counter);
  }
  return true;
}

void DesktopReceiver::settle(bool wait) {
  while (!inFlight_.empty() && retire(wait)) {
  }
}

}  // namespace pxc::frames
