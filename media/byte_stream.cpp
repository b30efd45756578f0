#include "media/byte_stream.h"

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/opt.h>
}

namespace pxc::media {
namespace {

constexpr int kIoBufferSize = 64 * kKiB;

class MemoryStream : public ByteStream {
 public:
  MemoryStream(ByteView bytes, bool seekable) : bytes_(bytes), seekable_(seekable) {}
  explicit MemoryStream(Bytes bytes) : owned_(std::move(bytes)), bytes_(owned_) {}

  // Reads return at most a page, as a pipe's may.
  size_t read(MutableBytes to) override {
    const ByteView rest = bytes_.subspan(std::min(offset_, bytes_.size()));
    const size_t count = std::min({to.size(), rest.size(), 4 * kKiB});
    std::copy_n(rest.begin(), count, to.begin());
    offset_ += count;
    return count;
  }
  std::optional<uint64_t> size() const override { return bytes_.size(); }
  bool canSeek() const override { return seekable_; }
  void seek(uint64_t offset) override { offset_ = offset; }

 private:
  Bytes owned_;
  ByteView bytes_;
  bool seekable_ = true;
  uint64_t offset_ = 0;
};

class LocalStream : public ByteStream {
 public:
  LocalStream(const std::string& url, AVIOInterruptCB interrupt) {
    Options options;
    options.set("protocol_whitelist", "file,data");
    AVIOContext* io = nullptr;
    require(avio_open2(&io, url.c_str(), AVIO_FLAG_READ, &interrupt, options.get()));
    io_.reset(io);
  }

  size_t read(MutableBytes to) override {
    const int count = avio_read(io_.get(), to.data(), static_cast<int>(to.size()));
    return count == AVERROR_EOF ? 0 : require(count);
  }
  std::optional<uint64_t> size() const override {
    const int64_t size = avio_size(io_.get());
    return size >= 0 ? std::optional<uint64_t>(size) : std::nullopt;
  }
  bool canSeek() const override { return (io_->seekable & AVIO_SEEKABLE_NORMAL) != 0; }
  void seek(uint64_t offset) override {
    require(avio_seek(io_.get(), static_cast<int64_t>(offset), SEEK_SET));
  }

 private:
  static size_t require(int64_t result) {
    if (result == AVERROR_EXIT) throw Interrupted();
    if (result < 0) throw Error(PXC_ERROR_IO, errorText(static_cast<int>(result)));
    return result;
  }

  Io io_;
};

// Demuxers ask an AVIOContext for these by name, as they would ask FFmpeg's own HTTP.
struct IoProperties {
  const AVClass* avClass;
  const char* location;
  const char* mimeType;
};

constexpr std::array<AVOption, 3> kIoProperties = {
    {{.name = "location", .offset = offsetof(IoProperties, location), .type = AV_OPT_TYPE_STRING},
     {.name = "mime_type", .offset = offsetof(IoProperties, mimeType), .type = AV_OPT_TYPE_STRING},
     {}}};
constexpr AVClass kPropertiesClass = {.class_name = "HTTP",
                                      .item_name = av_default_item_name,
                                      .option = kIoProperties.data(),
                                      .version = LIBAVUTIL_VERSION_INT};

class IoAdapter : public NonCopyable {
 public:
  explicit IoAdapter(std::unique_ptr<ByteStream> stream)
      : stream_(std::move(stream)), location_(stream_->finalUrl()), mimeType_(stream_->mimeType()) {}

  static int read(void* self, uint8_t* to, int size) {
    return static_cast<int>(static_cast<IoAdapter*>(self)->attempt([=](ByteStream& stream) -> int64_t {
      const size_t count = stream.read({to, static_cast<size_t>(size)});
      return count > 0 ? static_cast<int64_t>(count) : AVERROR_EOF;
    }));
  }

  static int64_t seek(void* self, int64_t offset, int whence) {
    return static_cast<IoAdapter*>(self)->attempt([=](ByteStream& stream) -> int64_t {
      if (whence == AVSEEK_SIZE) return static_cast<int64_t>(stream.size().value_or(AVERROR(ENOSYS)));
      if (whence != SEEK_SET || !stream.canSeek()) return AVERROR(ESPIPE);
      try {
        stream.seek(offset);
      } catch (const Error& error) {
        // A demuxer may try a garbled offset that no file system allows. The stream is still usable after
        // that.
        if (error.status() != PXC_ERROR_IO ||
            static_cast<uint64_t>(offset) <= stream.size().value_or(UINT64_MAX))
          throw;
        return AVERROR(EINVAL);
      }
      return offset;
    });
  }

  static void* nextChild(void* io, void* previous) {
    return previous == nullptr ? &static_cast<IoAdapter*>(static_cast<AVIOContext*>(io)->opaque)->properties_
                               : nullptr;
  }

 private:
  template <typename Action>
  int64_t attempt(const Action& action) noexcept {
    try {
      if (error_ == 0) return action(*stream_);
    } catch (const std::exception& error) {
      error_ = errorCodeOf(error);
    }
    return error_;
  }

  std::unique_ptr<ByteStream> stream_;
  std::string location_;
  std::string mimeType_;
  IoProperties properties_{&kPropertiesClass, location_.c_str(), mimeType_.c_str()};
  int error_ = 0;
};

constexpr AVClass kIoClass = {.class_name = "AVIOContext",
                              .item_name = av_default_item_name,
                              .version = LIBAVUTIL_VERSION_INT,
                              .child_next = IoAdapter::nextChild};

}  // namespace

void ByteStream::seek(uint64_t /*offset*/) { fail(PXC_ERROR_IO, "it cannot seek"); }

std::unique_ptr<ByteStream> streamOf(Bytes bytes) { return std::make_unique<MemoryStream>(std::move(bytes)); }

std::unique_ptr<ByteStream> streamOver(ByteView bytes, bool seekable) {
  return std::make_unique<MemoryStream>(bytes, seekable);
}

std::unique_ptr<ByteStream> openLocalStream(const std::string& url, AVIOInterruptCB interrupt) {
  return std::make_unique<LocalStream>(url, interrupt);
}

void closeIo(AVIOContext* io) {
  if (io->read_packet != IoAdapter::read) {
    avio_close(io);
    return;
  }
  delete static_cast<IoAdapter*>(io->opaque);
  av_free(io->buffer);
  avio_context_free(&io);
}

Io ioFor(std::unique_ptr<ByteStream> stream) {
  const bool canSeek = stream->canSeek();
  const bool isRemote = !stream->finalUrl().empty();
  auto adapter = std::make_unique<IoAdapter>(std::move(stream));
  Owned<uint8_t, av_free> buffer(static_cast<uint8_t*>(allocated(av_malloc(kIoBufferSize))));
  Io io(allocated(avio_alloc_context(buffer.get(), kIoBufferSize, 0, nullptr, IoAdapter::read, nullptr,
                                     IoAdapter::seek)));
  io->buffer = buffer.release();
  io->opaque = adapter.release();
  io->seekable = canSeek ? AVIO_SEEKABLE_NORMAL : 0;
  if (isRemote) io->av_class = &kIoClass;
  return io;
}

int errorCodeOf(const std::exception& error) noexcept {
  if (dynamic_cast<const Interrupted*>(&error) != nullptr) return AVERROR_EXIT;
  int code = AVERROR(ENOMEM);
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr)
    bestEffort([&] { code = errorCodeFor(error.what()); });
  return code;
}

}  // namespace pxc::media
