// Owning types and error checks for FFmpeg's libraries.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <functional>
#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/owned.h"
#include "codec/picture.h"
#include "media/notice.h"

struct SwsContext;

namespace pxc::media {

template <auto Free>
struct FreeThroughPointer {
  template <typename T>
  void operator()(T* object) const {
    Free(&object);
  }
};

template <typename T, auto Free>
using AvOwned = std::unique_ptr<T, FreeThroughPointer<Free>>;

using Packet = AvOwned<AVPacket, av_packet_free>;
using Frame = AvOwned<AVFrame, av_frame_free>;
using Codec = AvOwned<AVCodecContext, avcodec_free_context>;
using CodecParameters = AvOwned<AVCodecParameters, avcodec_parameters_free>;

void freeScaler(SwsContext* scaler);
using Scaler = Owned<SwsContext, freeScaler>;

// An AVIOContext may be one of ours, which avio_close cannot take.
void closeIo(AVIOContext* io);
using Io = Owned<AVIOContext, closeIo>;

struct InputResources;
struct CloseInput {
  void operator()(AVFormatContext* context);
  std::shared_ptr<InputResources> resources;
};
using Input = std::unique_ptr<AVFormatContext, CloseInput>;

constexpr AVRational kMicroseconds = {1, 1000000};
inline int64_t toMicroseconds(int64_t ticks, AVRational timeBase) {
  return av_rescale_q(ticks, timeBase, kMicroseconds);
}
inline int64_t toTicks(int64_t microseconds, AVRational timeBase) {
  return av_rescale_q(microseconds, kMicroseconds, timeBase);
}

inline Packet makePacket() { return Packet(allocated(av_packet_alloc())); }
inline Frame makeFrame() { return Frame(allocated(av_frame_alloc())); }
inline ByteView bytesOf(const AVPacket& packet) { return {packet.data, static_cast<size_t>(packet.size)}; }
Packet packetOf(ByteView bytes);
// Returns a packet with these bytes, and with the times, flags and side data of another.
Packet withBytes(const AVPacket& packet, ByteView bytes);
inline bool isKeyFrame(const AVPacket& packet) { return (packet.flags & AV_PKT_FLAG_KEY) != 0; }
inline bool isHidden(const AVPacket& packet) { return (packet.flags & AV_PKT_FLAG_DISCARD) != 0; }
// Returns the decoder configuration that applies from this packet on, or nothing if it stays the same.
ByteView newExtradataOf(const AVPacket& packet);
inline ByteView extradataOf(const AVCodecParameters& parameters) {
  return viewOf(parameters.extradata, parameters.extradata_size);
}
inline Size sizeOf(int width, int height) {
  return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
}
CodecParameters copyOf(const AVCodecParameters& parameters);
void setExtradata(AVCodecParameters& parameters, ByteView bytes);

// Failures are reported in our own words, and FFmpeg's log would print URLs and tags unfiltered. The
// setting is process-wide, so only a program calls this.
void silenceLog();
// An error code that carries a reason of our own through FFmpeg, and back to errorText.
int errorCodeFor(const std::string& reason);
std::string errorText(int result);
// Throws "cannot ACTION: reason" for a negative result, and returns any other.
int check(int result, std::string_view action);

class Options : public NonCopyable {
 public:
  ~Options() override { av_dict_free(&dictionary_); }
  void set(const char* name, const std::string& value) {
    check(av_dict_set(&dictionary_, name, value.c_str(), 0), "set an option");
  }
  AVDictionary** get() { return &dictionary_; }

 private:
  AVDictionary* dictionary_ = nullptr;
};

// A path, "-" for standard input, or an http(s) URL.
struct Location {
  explicit Location(const std::string& text, NoticeHandler handler = {});

  bool isNetwork;
  std::string url;
  // The name for messages. A URL loses its password and its query, which may hold a token.
  std::string name;
  NoticeHandler onNotice;
};

// Returns nothing unless the URL names a file, in which a writer can go back.
inline std::optional<std::string> pathIn(const std::string& url) {
  return url.starts_with("file:") ? std::optional(url.substr(url.find(':') + 1)) : std::nullopt;
}

// `interrupt` can end a wait for the network.
Io openUrl(const Location& location, AVIOInterruptCB interrupt);
// `format` may be null, to let FFmpeg find it. With no `io`, it opens the location.
// With no `format`, a name that ends in .m3u8 or .ffconcat is a playlist, and is followed within its own
// folder or origin; the result's `pb` is then not `io`, and takes the error of a part that fails. Nothing
// else can open another file. Once `interrupt` gives nonzero, a wait for a server ends with AVERROR_EXIT, and
// so does one for a pipe when a signal without SA_RESTART arrives.
Input openInput(const Location& location, const char* format, AVIOContext* io = nullptr,
                AVIOInterruptCB interrupt = {});

// A file is neither a sealed file nor an encrypted video.
struct UnknownInput : Error {
  using Error::Error;
};

[[noreturn]] void failUnknown(const std::string& name);

enum class Faults { Conceal, Report };
Codec openDecoder(const AVCodecParameters& parameters, AVRational timeBase, Faults faults = Faults::Conceal);

// In microseconds. A muxer waits no longer than this for a track that has no packets.
constexpr int64_t kMaxInterleaveDelay = 1500000;

class Muxer : public NonCopyable {
 public:
  // `name` is for messages.
  Muxer(const AVOutputFormat* format, const std::string& url, std::string name);

  AVStream& addStream(AVRational timeBase);
  AVFormatContext& context() const { return *context_; }
  void start(Options& options);
  // Times are in `timeBase`. Packets go out in the order given.
  void write(int stream, AVPacket& packet, AVRational timeBase);
  // As `write`, but packets go out in the order of their times, as far as kMaxInterleaveDelay allows.
  void interleave(int stream, AVPacket& packet, AVRational timeBase);
  // Returns the size of the output.
  uint64_t finish();

 private:
  static void close(AVFormatContext* context);
  void checkWritten(int result) const;

  Owned<AVFormatContext, close> context_;
  std::string name_;
};

}  // namespace pxc::media
