// A sealed file joined to a receiver.
#pragma once

#include "codec/nal_codec.h"
#include "frames/message.h"
#include "media/sealed_file.h"
#include "media/track_setup.h"
#include "player/input/keys.h"
#include "player/input/protected_input.h"

namespace pxc::player {

class SealedInput : public ProtectedInput {
 public:
  // Wipes the keys as soon as they are on the device.
  SealedInput(media::SealedReader& reader, pxc_engine* engine, UserKeys keys);

  const pxc_receiver* receiver() const { return receiver_.get(); }
  pxc_frame_info decode(const media::TrackPacket& packet) { return open(pxc_receiver_decode, packet); }
  pxc_frame_info authenticate(const media::TrackPacket& packet) { return open(pxc_receiver_check, packet); }
  // Returns the message's header, and brings its plaintext to the host.
  frames::Header readMessage(const media::TrackPacket& packet, Bytes& payload);

  Opened check(const media::TrackPacket& packet) override;
  Opened read(const media::TrackPacket& packet, std::vector<media::Packet>& packets) override;
  OpenedSample openSample(const media::TrackPacket& packet) override;
  ClearPicture readPicture(const media::TrackPacket& packet) override;
  void seek(int64_t microseconds) override;

 private:
  void checkEnd(const std::exception_ptr& error) override;
  pxc_frame_info open(decltype(pxc_receiver_check) call, const media::TrackPacket& packet);
  pxc_frame_info readInto(pxc_memory payload, const media::TrackPacket& packet);
  frames::Header headerOf(const media::TrackPacket& packet) const;
  Appearance appearanceOf(const frames::Header& header) const;
  void explain(pxc_status status, const media::TrackPacket& packet);

  pxc_engine* engine_;
  ReceiverHandle receiver_;
  Appearance appearance_;
  std::optional<media::PictureSetup> firstVersionSetup_;
  const NalCodec* codec_ = nullptr;
  std::shared_ptr<const Bytes> config_;  // null unless there is a codec
  BufferHandle payload_;
  uint64_t payloadRoom_ = 0;
  frames::Header header_;
};

}  // namespace pxc::player
