// Sits between a location and its demuxer, and passes the bytes through their container's Framing on the way.
// So a pipe is checked as a file is.
#pragma once

#include "media/byte_stream.h"
#include "media/framing/framing.h"

namespace pxc::media {

class CheckedInput : public ByteStream {
 public:
  // Once `interrupt` gives nonzero, the input ends.
  CheckedInput(const Location& location, AVIOInterruptCB interrupt)
      : CheckedInput(location, openUrl(location, interrupt), interrupt) {}
  CheckedInput(const Location& location, Io io, AVIOInterruptCB interrupt = {});

  size_t read(MutableBytes to) override;
  std::optional<uint64_t> size() const override { return size_; }
  bool canSeek() const override { return (io_->seekable & AVIO_SEEKABLE_NORMAL) != 0; }
  void seek(uint64_t offset) override;

  // Call it once the demuxer is known. Nothing is checked unless the demuxer matches the detected container.
  void confirm(const AVInputFormat& format);
  // Call it when the demuxer has ended. It reads and checks what the demuxer skipped.
  void finish();

  std::vector<Damage> takeDamage() { return framing_ ? framing_->takeDamage() : std::vector<Damage>{}; }
  // Returns nothing unless the input's size is known, and is less than its headers declare.
  std::optional<Damage> shortfall() const;
  // Says where and why the server stopped sending, if it has. The input ends there.
  const std::optional<Damage>& loss() const { return loss_; }
  bool hasTrailer() const { return framing_ && framing_->hasTrailer(); }

 private:
  void inspect(uint64_t offset, ByteView bytes);
  void chooseFraming();

  std::string name_;
  bool isNetwork_;
  AVIOInterruptCB interrupt_;
  Io io_;
  std::optional<uint64_t> size_;
  std::optional<Damage> loss_;
  std::optional<Bytes> start_ = Bytes{};  // buffered until it is long enough to identify the container
  std::string_view demuxer_;
  std::unique_ptr<Framing> framing_;
};

}  // namespace pxc::media
