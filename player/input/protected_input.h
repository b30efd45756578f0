// A protected file joined to its keys: its packets, and the ways to open one.
#pragma once

#include "codec/protected_sample.h"
#include "media/contents.h"
#include "player/input/read_ahead.h"

namespace pxc::player {

// An opened packet's times, in the track's ticks.
struct Opened {
  int64_t time;
  int64_t end;  // the time that the track is known to reach
};

// The sample points into its packet, and stays valid until the next packet is opened.
struct OpenedSample {
  ProtectedSample sample;
  std::shared_ptr<const Bytes> config;
  int64_t end;  // in microseconds
};

// A picture's plaintext on the host. All times are in microseconds.
struct ClearPicture {
  media::Packet packet;                 // null at the track's end
  std::shared_ptr<const Bytes> config;  // set only for a NalCodec
  Appearance appearance;
  int64_t end;
  std::string unverifiedKeyId{};  // the id of a key that nothing has authenticated
};

class ProtectedInput : public NonCopyable {
 public:
  explicit ProtectedInput(media::PacketReader& reader)
      : reader_(reader),
        tracks_(reader.tracks()),
        duration_(reader.duration()),
        canSeek_(reader.canSeek()),
        packets_(reader) {}

  const std::vector<frames::Track>& tracks() const { return tracks_; }
  const media::Contents& contents() const { return contents_; }
  int64_t duration() const { return duration_; }
  bool canSeek() const { return canSeek_; }
  std::optional<media::LiveWindow> liveWindow() const { return reader_.liveWindow(); }
  // A track that is not wanted may go unread, unless it has to be authenticated.
  void setWanted(uint32_t track, bool isWanted) { reader_.setWanted(track, isWanted); }
  ReadAhead& packets() { return packets_; }

  // Checks a packet that is not played.
  virtual Opened check(const media::TrackPacket& packet) = 0;
  // Decrypts a message of audio or subtitles, and brings the packets in it to the host.
  virtual Opened read(const media::TrackPacket& packet, std::vector<media::Packet>& packets) = 0;
  // Opens a picture of a NalCodec without bringing its plaintext to the host. Throws PXC_ERROR_UNSUPPORTED if
  // no GPU decodes it.
  virtual OpenedSample openSample(const media::TrackPacket& packet) = 0;
  // These two serve decoding on the CPU.
  media::CodecParameters pictureCodec() const { return media::copyOf(*contents_.tracks[0].parameters); }
  virtual ClearPicture readPicture(const media::TrackPacket& packet) = 0;

  // The seek lands early, since audio decoders need a packet or two of pre-roll.
  virtual void seek(int64_t microseconds) {
    packets_.seek(microseconds - 200000);
    ++seekCount_;
  }
  uint64_t seekCount() const { return seekCount_; }
  // Returns true once every packet has been taken. Throws if the packets ended too early.
  bool hasEnded() {
    const ReadAhead::State state = packets_.state();
    if (!state.atEnd || state.count > 0) return false;
    checkEnd(state.error);
    return true;
  }

 protected:
  // `error` is what ended the reading, if anything did.
  virtual void checkEnd(const std::exception_ptr& error) = 0;

  media::Contents contents_;

 private:
  media::PacketReader& reader_;
  std::vector<frames::Track> tracks_;
  int64_t duration_;
  bool canSeek_;
  uint64_t seekCount_ = 0;
  ReadAhead packets_;
};

}  // namespace pxc::player
