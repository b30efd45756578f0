#include "apps/pixelcrypt/cenc_input.h"

#include "media/h264/units.h"

namespace pxc::app {
namespace {

Opened timesOf(const media::TrackPacket& packet) {
  return {packet.packet->pts, packet.packet->pts + packet.packet->duration};
}

}  // namespace

CencInput::CencInput(media::CencReader& reader, pxc_engine* engine, KeyFile keys)
    : ProtectedInput(reader),
      details_(reader.details()),
      keys_(engine, std::move(keys)),
      trials_(details_.begin(), details_.end()) {}

Opened CencInput::check(const media::TrackPacket& packet) {
  Bytes payload;
  return trials_[packet.track].wants(packet) ? read(packet, payload) : timesOf(packet);
}

Opened CencInput::read(const media::TrackPacket& packet, Bytes& payload) {
  if (details_[packet.track].isPicture()) fail(PXC_ERROR_INTERNAL, "the player never reads pictures back");
  payload = keys_.reveal({&packet, 1});
  trials_[packet.track].add(packet, payload);
  return timesOf(packet);
}

OpenedH264 CencInput::openH264(const media::TrackPacket& packet) {
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  const Opened times = timesOf(packet);
  const uint32_t lengthSize = h264::Config::parse(*packet.config).lengthSize;
  h264::ProtectedSample sample{
      media::protectedUnitsIn(packet.bytes(), lengthSize, keys_.runsOf(packet)),
      timeBase.microseconds(times.time), (packet.packet->flags & AV_PKT_FLAG_DISCARD) != 0,
      details_[packet.track].appearance, packet.protection ? toHex(packet.protection->keyId) : ""};
  const int64_t end = sample.hidden ? 0 : timeBase.microseconds(times.end);
  return {std::move(sample), packet.config, end};
}

void CencInput::checkEnd(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
  for (const media::KeyTrial& trial : trials_) trial.finish();
}

}  // namespace pxc::app
