// Seals an application's own packets.
#pragma once

#include <pixelcrypt/writer.h>

#include "base/file.h"
#include "media/sealing/packet_framer.h"
#include "media/sealing/picture_framer.h"
#include "media/sealing/sealer.h"

namespace pxc::player {

class Writer : public NonCopyable {
 public:
  explicit Writer(const pxc_writer_options& options);
  ~Writer() override;

  void addTrack(const pxc_writer_track& track);
  void write(const pxc_writer_packet& packet);
  void finish();

 private:
  void checkOpen() const;
  void checkDecodable() const;
  // Any failure of the action ends the writing, since a message may be lost or half written.
  void atRisk(const std::function<void()>& action);
  void startSealing();

  std::vector<age::Recipient> recipients_;
  std::optional<KeyFile> keys_;
  std::string path_;
  File file_;
  media::Contents contents_;
  std::optional<media::PictureFramer> pictures_;
  std::deque<media::PacketFramer> others_;
  std::vector<std::optional<int64_t>> latestTimes_;
  std::optional<media::Sealer> sealer_;
  bool isClosed_ = false;
};

}  // namespace pxc::player
