// A sealed file joined to a receiver: its packets, and the three ways to open one.
#pragma once

#include "apps/pixelcrypt/keys.h"
#include "apps/pixelcrypt/read_ahead.h"

namespace pxc::app {

class SealedInput : public Pinned {
 public:
  // Wipes the keys as soon as they are on the device.
  SealedInput(media::SealedReader& reader, pxc_engine* engine, KeyFile keys);

  const frames::Preamble& preamble() const { return reader_.preamble(); }
  int64_t duration() const { return duration_; }
  bool canSeek() const { return canSeek_; }
  const pxc_receiver* receiver() const { return receiver_.get(); }
  ReadAhead& packets() { return packets_; }

  pxc_frame_info decode(const media::SealedPacket& packet) { return open(pxc_receiver_decode, packet); }
  pxc_frame_info check(const media::SealedPacket& packet) { return open(pxc_receiver_check, packet); }
  pxc_frame_info read(const media::SealedPacket& packet, Bytes& payload);

  void seek(int64_t microseconds);
  // True once every packet has been taken. Throws if they ended too early.
  bool hasEnded();

 private:
  pxc_frame_info open(decltype(pxc_receiver_check) call, const media::SealedPacket& packet);
  void explain(pxc_status status, const media::SealedPacket& packet);

  media::SealedReader& reader_;
  int64_t duration_;
  bool canSeek_;
  ReceiverHandle receiver_;
  ReadAhead packets_;
};

}  // namespace pxc::app
