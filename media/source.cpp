#include "media/source.h"

#include <algorithm>

#include "media/pipe_stream.h"

namespace pxc::media {
namespace {

class SourceStream : public ByteStream {
 public:
  explicit SourceStream(Source& source) : source_(source) {}

  size_t read(MutableBytes to) override {
    const size_t count = source_.readSome(offset_, to);
    offset_ += count;
    return count;
  }
  std::optional<uint64_t> size() const override {
    return source_.size() != UINT64_MAX ? std::optional(source_.size()) : std::nullopt;
  }
  bool canSeek() const override { return source_.canSeek(); }
  void seek(uint64_t offset) override { offset_ = offset; }

 private:
  Source& source_;
  uint64_t offset_ = 0;
};

}  // namespace

Source::Source(const Location& location) : location_(location) {
  const auto isInterrupted = [](void* self) { return static_cast<Source*>(self)->interrupted_ ? 1 : 0; };
  const AVIOInterruptCB interrupt = {isInterrupted, this};
  io_ = isPipe(location) ? ioFor(openPipe(location, interrupt)) : openUrl(location, interrupt);
  if (const int64_t known = canSeek() ? avio_size(io_.get()) : -1; known >= 0) size_ = known;
}

Source::Source(std::unique_ptr<ByteStream> stream, const std::string& name)
    : location_("the file"), size_(stream->size().value_or(UINT64_MAX)) {
  location_.name = name;
  io_ = ioFor(std::move(stream));
}

Source::Source(ByteView bytes, bool seekable) : Source(streamOver(bytes, seekable)) {}

void Source::refuseLoss() {
  reportLossTo([this](const Damage& damage) {
    fail(PXC_ERROR_TRUNCATED, "{} is cut off: {}", location_.name, damage.cause);
  });
}

// FFmpeg reports some failures as the end of the file.
void Source::checkTransport() {
  if (io_->error >= 0 || io_->error == AVERROR_EOF || isLost_) return;
  if (!onLoss_ || !location_.isNetwork || interrupted_) check(io_->error, "read " + location_.name);
  const auto position = static_cast<uint64_t>(io_->pos);
  onLoss_({Damage::Kind::CutOff, errorText(io_->error), {{position, position}}});
  isLost_ = true;
}

bool Source::moveTo(uint64_t offset) {
  if (offset >= std::min<uint64_t>(size_, INT64_MAX / 2)) return false;
  const auto position = static_cast<int64_t>(offset);
  const int64_t result = avio_seek(io_.get(), position, SEEK_SET);
  if (result >= 0) return true;
  checkTransport();
  if (result == AVERROR_EOF || isLost_) return false;
  if (!canSeek() && position < avio_tell(io_.get()))
    fail(PXC_ERROR_IO, "{} cannot be read from start to end, and cannot seek; save it as a file first",
         location_.name);
  fail(PXC_ERROR_IO, "cannot read {}: {}", location_.name, errorText(static_cast<int>(result)));
}

size_t Source::read(uint64_t offset, MutableBytes to) {
  if (to.empty() || !moveTo(offset)) return 0;
  size_t size = 0;
  while (size < to.size()) {
    const int count = avio_read(io_.get(), &to[size], static_cast<int>(std::min(to.size() - size, kGiB)));
    size += std::max(count, 0);
    if (count > 0) continue;
    checkTransport();
    if (count != AVERROR_EOF && !isLost_) check(count, "read " + location_.name);
    break;
  }
  return size;
}

// The buffer grows in steps, so that a false size takes no memory.
Bytes Source::read(uint64_t offset, uint64_t size) {
  Bytes bytes;
  for (size_t asked = 0; bytes.size() == asked && asked < size;) {
    const size_t had = std::exchange(asked, asked + std::min(size - asked, 4 * kMiB));
    bytes.resize(asked);
    bytes.resize(had + read(offset + had, MutableBytes(bytes).subspan(had)));
  }
  return bytes;
}

size_t Source::readSome(uint64_t offset, MutableBytes to) {
  if (!moveTo(offset)) return 0;
  const int count = avio_read_partial(io_.get(), to.data(), static_cast<int>(to.size()));
  if (count <= 0) checkTransport();
  return std::max(count, 0);
}

std::unique_ptr<ByteStream> Source::stream() { return std::make_unique<SourceStream>(*this); }

Input Source::demux(const char* format) {
  moveTo(0);
  return openInput(location_, format, io_.get());
}

}  // namespace pxc::media
