#include "apps/pixelcrypt/sealed_input.h"

#include "frames/message.h"

namespace pxc::app {
namespace {

// Sound decoders need a packet or two before they sound right.
constexpr int64_t kSeekLead = 200000;

std::optional<uint64_t> claimedCounter(const media::SealedPacket& packet) {
  std::optional<uint64_t> counter;
  bestEffort([&] { counter = frames::Message::parse(packet.bytes()).frame.header.counter; });
  return counter;
}

}  // namespace

SealedInput::SealedInput(media::SealedReader& reader, pxc_engine* engine, KeyFile keys)
    : reader_(reader),
      duration_(reader.duration()),
      canSeek_(reader.canSeek()),
      receiver_(
          receiverFor(engine, KeyFile(std::move(keys)), reader.preamble().keyName, reader.preambleBytes())),
      packets_(reader) {}

// The receiver sees only that a message came early. What lies ahead tells a drop from a change of order.
void SealedInput::explain(pxc_status status, const media::SealedPacket& packet) {
  if (status != PXC_ERROR_MISSING) return checkStatus(status);
  const std::string reason = pxc_error_message();
  bool comesLater = false;
  packets_.waitForMoreThan(SIZE_MAX);
  packets_.look([&](const ReadAhead::Queue& queue) {
    for (const media::SealedPacket& later : queue) {
      const std::optional<uint64_t> counter = claimedCounter(later);
      comesLater = comesLater || (later.track == packet.track && counter && counter < claimedCounter(packet));
    }
  });
  fail(status, "{}: {}", comesLater ? "packets are reordered" : "a packet was dropped", reason);
}

pxc_frame_info SealedInput::open(decltype(pxc_receiver_check) call, const media::SealedPacket& packet) {
  auto info = sized<pxc_frame_info>();
  explain(call(receiver_.get(), packet.track, packet.bytes().data(), packet.bytes().size(), &info), packet);
  return info;
}

pxc_frame_info SealedInput::read(const media::SealedPacket& packet, Bytes& payload) {
  auto info = sized<pxc_frame_info>();
  frames::checkMessageSize(packet.bytes().size());
  payload.resize(packet.bytes().size());
  explain(pxc_receiver_read(receiver_.get(), packet.track, packet.bytes().data(), packet.bytes().size(),
                            hostMemory(payload), &info),
          packet);
  payload.resize(info.payload_size);
  return info;
}

void SealedInput::seek(int64_t microseconds) {
  packets_.seek(microseconds - kSeekLead);
  checkStatus(pxc_receiver_seek(receiver_.get(), microseconds));
}

bool SealedInput::hasEnded() {
  const ReadAhead::State state = packets_.state();
  if (!state.atEnd || state.count > 0) return false;
  // A server may hang up rudely after the last byte, and then nothing is lost.
  const pxc_status status = pxc_receiver_finish(receiver_.get());
  if (status != PXC_OK && state.error) std::rethrow_exception(state.error);
  checkStatus(status);
  return true;
}

}  // namespace pxc::app
