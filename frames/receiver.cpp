#include "frames/receiver.h"

#include "codec/decoder_factory.h"

namespace pxc::frames {
namespace {

// Memory is allocated for a run's ciphertext before its tags are verified.
constexpr uint64_t kMaxRunSize = 32 * kMiB;

}  // namespace

Receiver::Receiver(Backend& backend, const Key& userKey, ByteView preamble)
    : backend_(backend),
      preamble_(Preamble::parse(preamble)),
      keys_(StreamKeys::verify(backend, userKey, preamble_)),
      tracks_(preamble_.tracks.size()) {}

Receiver::Receiver(Backend& backend, Preamble preamble, StreamKeys keys)
    : backend_(backend),
      preamble_(std::move(preamble)),
      keys_(std::move(keys)),
      tracks_(preamble_.tracks.size()) {}

std::string Receiver::nameOf(uint32_t track) const {
  return fmt::format("track {} ({})", track, frames::nameOf(preamble_.tracks[track].kind));
}

void Receiver::checkOrder(uint32_t track, const Message& message) const {
  const TrackState& state = tracks_[track];
  const uint64_t counter = message.frame.header.counter;
  if (state.seekTime) {
    const int64_t skipped = preamble_.tracks[track].timeBase.microseconds(message.header.previousTime);
    if (counter == 0 || (message.header.key && skipped < *state.seekTime)) return;
    fail(PXC_ERROR_MISSING, "a message of {} is missing: the seek landed on message {}, which is too late",
         nameOf(track), counter);
  }
  if (counter < state.counter)
    fail(PXC_ERROR_REPEATED, "message {} of {} is repeated", counter, nameOf(track));
  if (state.ended) fail(PXC_ERROR_FORMAT, "{} goes on after its last message", nameOf(track));
  if (counter > state.counter) {
    fail(PXC_ERROR_MISSING, "message {} of {} is missing: message {} came in its place", state.counter,
         nameOf(track), counter);
  }
}

Receiver::Admitted Receiver::parse(uint32_t track, ByteView bytes) const {
  if (track >= tracks_.size())
    fail(PXC_ERROR_AUTHENTICATION, "track {} is foreign: the preamble does not list it", track);
  Message message = Message::parse(bytes);
  SealedPayload payload =
      keys_.track(track).payloadOf(message.frame, keys_.metadata(track, message.headerBytes));
  return {std::move(message), std::move(payload)};
}

void Receiver::checkHeader(uint32_t track, const Message& message) const {
  checkOrder(track, message);
  if (message.header.picture) message.header.picture->check(message.frame.ciphertext.size());
  if (message.header.layout) message.header.layout->check(message.frame.ciphertext.size());
}

Receiver::Admitted Receiver::admit(uint32_t track, ByteView bytes) {
  Admitted admitted = parse(track, bytes);
  try {
    checkHeader(track, admitted.message);
  } catch (const Error&) {
    // Report a bad header only if it is authentic.
    authenticate(track, admitted.payload);
    throw;
  }
  return admitted;
}

void Receiver::failForged(uint32_t track) const {
  const TrackState& state = tracks_[track];
  fail(PXC_ERROR_AUTHENTICATION, "{} of {} failed authentication: it is damaged, or foreign to this track",
       state.seekTime ? "a message" : fmt::format("message {}", state.counter), nameOf(track));
}

void Receiver::authenticate(uint32_t track, const SealedPayload& payload, Memory plaintext) {
  if (!open(backend_, payload, plaintext)) failForged(track);
}

void Receiver::advance(uint32_t track, const Message& message) {
  tracks_[track] = {message.frame.header.counter + 1, message.header.last};
}

Message Receiver::read(uint32_t track, ByteView bytes, Memory payload, uint64_t capacity) {
  const auto [message, sealed] = admit(track, bytes);
  if (sealed.ciphertext.size() > capacity)
    fail(PXC_ERROR_ARGUMENT, "the payload needs {} bytes", sealed.ciphertext.size());
  authenticate(track, sealed, payload);
  advance(track, message);
  return message;
}

Message Receiver::decodeOne(uint32_t track, ByteView bytes, size_t index) {
  const auto [message, sealed] = admit(track, bytes);
  const std::optional<Picture>& picture = message.header.picture;
  // Nothing is allocated for a header until its tag is verified.
  if (!picture || !decoder_ || !decoder_->isReadyFor(*picture, index)) authenticate(track, sealed);
  if (message.header.nalLayout() != nullptr) {
    authenticate(track, sealed);
    fail(PXC_ERROR_UNSUPPORTED,
         "the picture needs a video decoder; read it into device memory, or use libpixelcrypt-player");
  }
  if (picture) {
    if (!decoder_) decoder_ = DecoderFactory::of(backend_, "pictures").createPictureDecoder();
    const PictureDecoder::Result result = decoder_->decode({{{sealed, *picture}}}, index);
    if (result == PictureDecoder::Result::Forged) failForged(track);
    if (result == PictureDecoder::Result::Malformed) {
      fail(PXC_ERROR_FORMAT,
           "message {} of {} is authentic, but its picture is malformed; seal the video again",
           message.frame.header.counter, nameOf(track));
    }
  }
  advance(track, message);
  return message;
}

// Returns the leading messages that may be decoded in one submission. It stops at one that is amiss, for
// decodeOne to find the cause.
std::vector<Receiver::Admitted> Receiver::readyRun(uint32_t track, std::span<const ByteView> batch,
                                                   size_t index) {
  if (!decoder_ || batch.size() < 2 || track >= tracks_.size()) return {};
  const TrackState before = tracks_[track];
  std::vector<Admitted> run;
  bestEffort([&] {
    for (uint64_t size = 0; const ByteView bytes : batch) {
      size += bytes.size();
      Admitted next = parse(track, bytes);
      const auto& header = next.message.header;
      if (size > kMaxRunSize || !header.picture || header.nalLayout() != nullptr) return;
      checkHeader(track, next.message);
      if (!decoder_->isReadyFor(*header.picture, index + run.size())) return;
      advance(track, run.emplace_back(std::move(next)).message);
    }
  });
  tracks_[track] = before;
  return run;
}

bool Receiver::decodeTogether(std::span<const Admitted> run, size_t index) {
  std::vector<SealedPicture> pictures;
  for (const auto& [message, payload] : run) pictures.push_back({payload, message.header.picture.value()});
  return decoder_->decode(pictures, index) == PictureDecoder::Result::Decoded;
}

void Receiver::decode(uint32_t track, std::span<const ByteView> batch,
                      const std::function<void(const Message&)>& accept) {
  size_t pictureCount = 0;
  const auto take = [&](const Message& message) {
    if (message.header.picture) ++pictureCount;
    accept(message);
  };
  while (!batch.empty()) {
    const std::vector<Admitted> run = readyRun(track, batch, pictureCount);
    const size_t count = std::max<size_t>(run.size(), 1);
    if (count > 1 && decodeTogether(run, pictureCount)) {
      advance(track, run.back().message);
      for (const Admitted& each : run) take(each.message);
    } else {
      for (const ByteView bytes : batch.first(count)) take(decodeOne(track, bytes, pictureCount));
    }
    batch = batch.subspan(count);
  }
}

void Receiver::seek(int64_t microseconds) {
  for (TrackState& state : tracks_) state = {.seekTime = microseconds};
}

void Receiver::finish() const {
  const bool othersEnded =
      std::any_of(tracks_.begin(), tracks_.end(), [](const TrackState& state) { return state.ended; });
  for (uint32_t track = 0; track < tracks_.size(); ++track) {
    const TrackState& state = tracks_[track];
    if (state.ended) continue;
    if (othersEnded && state.counter == 0 && !state.seekTime)
      fail(PXC_ERROR_TRUNCATED, "{} was removed: it has no messages", nameOf(track));
    fail(PXC_ERROR_TRUNCATED, "the stream is cut off: {} ends without its last message", nameOf(track));
  }
}

}  // namespace pxc::frames
