#include "frames/sender.h"

#include <unistd.h>

namespace pxc::frames {

Sender::Sender(Backend& backend, const Key& userKey, Preamble preamble)
    : preamble_(std::move(preamble)),
      keys_(StreamKeys::create(backend, userKey, preamble_)),
      tracks_(preamble_.tracks.size()),
      process_(getpid()) {
  if (preamble_.keyName.size() > kMaxKeyNameSize)
    fail(PXC_ERROR_LIMIT, "a key's name has at most {} bytes", kMaxKeyNameSize);
  // Seal nothing that a receiver would refuse to open.
  Preamble::parse(preamble_.serialise());
}

Bytes Sender::seal(uint32_t track, Header header, ByteView payload) {
  if (getpid() != process_)
    fail(PXC_ERROR_STATE, "a sender cannot be used after fork: both processes would use the same nonces");
  if (track >= tracks_.size()) fail(PXC_ERROR_ARGUMENT, "there is no track {}", track);
  TrackState& state = tracks_[track];
  if (state.ended) fail(PXC_ERROR_STATE, "track {} has had its last message", track);

  header.version = preamble_.version;
  header.previousTime = state.counter == 0 ? header.time : state.time;
  Bytes message = header.serialise();
  const size_t size =
      message.size() + SFrameHeader{track, state.counter}.serialise().size() + payload.size() + kMaxTagSize;
  checkMessageSize(size);
  message.reserve(size);
  const uint64_t counter = state.counter;
  state = {counter + 1, std::max(header.time, header.previousTime), header.last};
  keys_.track(track).seal(message, counter, keys_.metadata(track, message), payload);
  return message;
}

}  // namespace pxc::frames
