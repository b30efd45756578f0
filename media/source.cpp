#include "media/source.h"

#include <algorithm>

#include "media/pipe_stream.h"

namespace pxc::media {

Source::Source(const Location& location) : location_(location) {
  const auto isInterrupted = [](void* self) { return static_cast<Source*>(self)->interrupted_ ? 1 : 0; };
  const AVIOInterruptCB interrupt = {isInterrupted, this};
  io_ = isPipe(location) ? ioFor(openPipe(location, interrupt)) : openUrl(location, interrupt);
  if (const int64_t known = canSeek() ? avio_size(io_.get()) : -1; known >= 0) size_ = known;
}

Source::Source(std::unique_ptr<ByteStream> stream)
    : location_("the file"), size_(stream->size().value_or(UINT64_MAX)) {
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

Bytes Source::read(uint64_t offset, uint64_t size) {
  Bytes bytes;
  if (size == 0 || !moveTo(offset)) return bytes;
  // The buffer grows in steps, so that a false size takes no memory.
  while (bytes.size() < size) {
    const size_t had = bytes.size();
    const auto wanted = static_cast<int>(std::min(size - had, 4 * kMiB));
    bytes.resize(had + wanted);
    const int count = avio_read(io_.get(), &bytes[had], wanted);
    bytes.resize(had + std::max(count, 0));
    if (count > 0) continue;
    checkTransport();
    if (count != AVERROR_EOF && !isLost_) check(count, "read " + location_.name);
    break;
  }
  return bytes;
}

size_t Source::readSome(uint64_t offset, MutableBytes to) {
  if (!moveTo(offset)) return 0;
  const int count = avio_read_partial(io_.get(), to.data(), static_cast<int>(to.size()));
  if (count <= 0) checkTransport();
  return std::max(count, 0);
}

Input Source::demux(const char* format) {
  moveTo(0);
  return openInput(location_, format, io_.get());
}

}  // namespace pxc::media
