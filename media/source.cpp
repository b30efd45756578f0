#include "media/source.h"

#include <algorithm>

namespace pxc::media {
namespace {

constexpr int kMemoryBufferSize = 4096;

void closeUrl(AVIOContext* io) { avio_close(io); }

void closeMemory(AVIOContext* io) {
  av_free(io->buffer);
  avio_context_free(&io);
}

}  // namespace

Source::Source(const Location& location) : location_(location), io_(nullptr, closeUrl) {
  const auto isInterrupted = [](void* self) { return static_cast<Source*>(self)->interrupted_ ? 1 : 0; };
  io_.reset(openUrl(location, {isInterrupted, this}));
  if (const int64_t known = canSeek() ? avio_size(io_.get()) : -1; known >= 0) size_ = known;
}

Source::Source(ByteView bytes, bool seekable)
    : location_("the file"),
      memory_(bytes),
      io_(allocated(avio_alloc_context(static_cast<uint8_t*>(allocated(av_malloc(kMemoryBufferSize))),
                                       kMemoryBufferSize, 0, this, readMemory, nullptr,
                                       seekable ? seekMemory : nullptr)),
          closeMemory),
      size_(bytes.size()) {}

int Source::readMemory(void* self, uint8_t* to, int size) {
  Source& source = *static_cast<Source*>(self);
  const ByteView rest = source.memory_.subspan(std::min(source.memoryOffset_, source.size_));
  const size_t count = std::min<size_t>(size, rest.size());
  std::copy_n(rest.begin(), count, to);
  source.memoryOffset_ += count;
  return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
}

int64_t Source::seekMemory(void* self, int64_t offset, int whence) {
  Source& source = *static_cast<Source*>(self);
  if (whence == AVSEEK_SIZE) return static_cast<int64_t>(source.size_);
  if (whence != SEEK_SET) return AVERROR(EINVAL);
  source.memoryOffset_ = offset;
  return offset;
}

bool Source::moveTo(uint64_t offset) {
  if (offset >= std::min<uint64_t>(size_, INT64_MAX / 2)) return false;
  const auto place = static_cast<int64_t>(offset);
  const int64_t result = avio_seek(io_.get(), place, SEEK_SET);
  if (result >= 0 || result == AVERROR_EOF) return result >= 0;
  if (!canSeek() && place < avio_tell(io_.get()))
    fail(PXC_ERROR_IO, "{} cannot be read from start to end, and cannot seek; save it as a file first",
         location_.name);
  fail(PXC_ERROR_IO, "cannot read {}: {}", location_.name, errorText(static_cast<int>(result)));
}

Bytes Source::read(uint64_t offset, uint64_t size) {
  Bytes bytes;
  if (size == 0 || !moveTo(offset)) return bytes;
  // In steps, so that a false size takes no memory.
  while (bytes.size() < size) {
    const size_t had = bytes.size();
    const auto wanted = static_cast<int>(std::min(size - had, 4 * kMiB));
    bytes.resize(had + wanted);
    const int count = avio_read(io_.get(), &bytes[had], wanted);
    bytes.resize(had + std::max(count, 0));
    if (count > 0) continue;
    if (count != AVERROR_EOF) check(count, "read " + location_.name);
    break;
  }
  return bytes;
}

Input Source::demux(const char* format) {
  moveTo(0);
  return openInput(location_, format, io_.get());
}

}  // namespace pxc::media
