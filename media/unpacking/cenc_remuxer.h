// Decrypts a title's samples on the host, and muxes them as an ordinary file.
#pragma once

#include "media/cenc/host_decryptor.h"
#include "media/cenc/key_trial.h"
#include "media/cenc/reader.h"
#include "media/unpacking/clear_file.h"

namespace pxc::media {

class CencRemuxer {
 public:
  // `url` and `name` are as ClearWriter's. Throws if the title has no samples.
  CencRemuxer(CencReader& reader, HostDecryptor& decryptor, KeyTrial& trial, const std::string& url,
              const std::string& name);

  // Writes one packet, and returns its time in microseconds, or nothing at the end.
  std::optional<int64_t> advance();
  // Returns what the container could not keep.
  std::vector<std::string> finish();
  uint64_t count() const { return count_; }

 private:
  struct Track {
    std::shared_ptr<const CencTrack> format;  // the latest packet's
    int64_t end = 0;
  };

  std::optional<TrackPacket> readClear();
  void followFormat(TrackPacket& found);
  void completeByDecoding(TrackInfo& video);

  CencReader& reader_;
  HostDecryptor& decryptor_;
  KeyTrial& trial_;
  std::deque<TrackPacket> ahead_;
  std::vector<Track> tracks_;
  std::optional<ClearWriter> writer_;
  uint64_t count_ = 0;
};

}  // namespace pxc::media
