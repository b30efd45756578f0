#include "media/ffmpeg.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/picture.h"

namespace pxc::media {
namespace {

// More threads only cost memory: the JPEG encoder sets the pace.
constexpr int kDecoderThreads = 4;

// Failures are reported in our own words, and FFmpeg's log would print addresses and tags unfiltered.
void silenceLog() { av_log_set_level(AV_LOG_QUIET); }

void setNetworkOptions(Options& options) {
  options.set("protocol_whitelist", "http,https,tcp,tls,httpproxy");
  options.set("tls_verify", "1");
  if (const char* authorities = secure_getenv("SSL_CERT_FILE")) options.set("ca_file", authorities);
  options.set("rw_timeout", "20000000");
  options.set("reconnect", "1");
  options.set("reconnect_delay_max", "4");
}

void checkOpened(int result, const Location& location) {
  // It is not repeated, since it may hold a password.
  if (result == AVERROR(ENOENT) && !location.isNetwork && location.name.find("://") != std::string::npos)
    fail(PXC_ERROR_IO, "there is no such file; an address must begin with http:// or https://");
  if (result == AVERROR(EIO) && location.url.starts_with("https:")) {
    fail(PXC_ERROR_IO,
         "cannot open {}: the connection failed, or the server's certificate is not trusted (SSL_CERT_FILE "
         "can name its authority)",
         location.name);
  }
  check(result, "open " + location.name);
}

}  // namespace

Packet packetOf(ByteView bytes) {
  Packet packet = makePacket();
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "make a packet");
  std::copy(bytes.begin(), bytes.end(), packet->data);
  return packet;
}

CodecParameters copyOf(const AVCodecParameters& parameters) {
  CodecParameters copy(allocated(avcodec_parameters_alloc()));
  check(avcodec_parameters_copy(copy.get(), &parameters), "describe a track");
  return copy;
}

void setExtradata(AVCodecParameters& parameters, ByteView bytes) {
  av_freep(&parameters.extradata);
  parameters.extradata_size = 0;
  if (bytes.empty()) return;
  parameters.extradata =
      static_cast<uint8_t*>(allocated(av_mallocz(bytes.size() + AV_INPUT_BUFFER_PADDING_SIZE)));
  parameters.extradata_size = static_cast<int>(bytes.size());
  std::copy(bytes.begin(), bytes.end(), parameters.extradata);
}

std::string errorText(int result) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(result, text.data(), text.size());
  return text.data();
}

int check(int result, std::string_view action) {
  if (result < 0) fail(PXC_ERROR_IO, "cannot {}: {}", action, errorText(result));
  return result;
}

Location::Location(const std::string& text)
    : isNetwork(strncasecmp(text.c_str(), "http://", 7) == 0 ||
                strncasecmp(text.c_str(), "https://", 8) == 0),
      url(text == "-" ? "pipe:0" : "file:" + text),
      name(text == "-" ? "standard input" : text) {
  if (!isNetwork) return;
  const size_t hostStart = text.find("://") + 3;
  const std::string scheme = hostStart == 7 ? "http://" : "https://";
  const std::string rest = text.substr(hostStart);
  url = scheme + rest;
  const size_t credentialsEnd = rest.rfind('@', rest.find('/'));
  const size_t start = credentialsEnd == std::string::npos ? 0 : credentialsEnd + 1;
  name = scheme + rest.substr(start, rest.find_first_of("?#", start) - start);
}

AVIOContext* openUrl(const Location& location, AVIOInterruptCB interrupt) {
  silenceLog();
  Options options;
  if (location.isNetwork) setNetworkOptions(options);
  AVIOContext* io = nullptr;
  checkOpened(avio_open2(&io, location.url.c_str(), AVIO_FLAG_READ, &interrupt, options.get()), location);
  return io;
}

void failUnknown(const Location& location) {
  fail(
      PXC_ERROR_FORMAT,
      "cannot read {}: it is damaged or cut off, or is not a sealed file ('pixelcrypt pack' makes one) or an "
      "encrypted MP4",
      location.name);
}

Input openInput(const Location& location, const char* format, AVIOContext* io, AVIOInterruptCB interrupt) {
  silenceLog();
  Options options;
  if (location.isNetwork) setNetworkOptions(options);
  // An image's name may look like the pattern of a sequence.
  if (!location.isNetwork && access(location.name.c_str(), F_OK) == 0) options.set("pattern_type", "none");
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = io;
  context->interrupt_callback = interrupt;
  const int result =
      avformat_open_input(&context, location.url.c_str(),
                          format != nullptr ? av_find_input_format(format) : nullptr, options.get());
  if (result == AVERROR_INVALIDDATA || result == AVERROR_EOF || result == AVERROR_PATCHWELCOME ||
      (result == AVERROR(EIO) && !location.isNetwork)) {
    if (format != nullptr) failUnknown(location);
    fail(PXC_ERROR_FORMAT,
         "cannot read {}: it is damaged or cut off, or is not a video or image that FFmpeg knows",
         location.name);
  }
  checkOpened(result, location);
  return Input(context);
}

Codec openDecoder(const AVCodecParameters& parameters, AVRational timeBase, Faults faults) {
  const char* name = avcodec_get_name(parameters.codec_id);
  const AVCodec* decoder = avcodec_find_decoder(parameters.codec_id);
  if (decoder == nullptr) fail(PXC_ERROR_UNSUPPORTED, "this FFmpeg has no decoder for {}", name);
  Codec codec(allocated(avcodec_alloc_context3(decoder)));
  check(avcodec_parameters_to_context(codec.get(), &parameters), "set up a decoder");
  codec->pkt_timebase = timeBase;
  codec->thread_count =
      parameters.codec_type == AVMEDIA_TYPE_VIDEO && faults == Faults::Conceal ? kDecoderThreads : 1;
  if (faults == Faults::Report) codec->err_recognition = AV_EF_EXPLODE | AV_EF_CRCCHECK;
  codec->max_pixels = int64_t{kMaxPictureSide + 64} * (kMaxPictureSide + 64);
  check(avcodec_open2(codec.get(), decoder, nullptr), fmt::format("start the {} decoder", name));
  return codec;
}

Muxer::Muxer(const AVOutputFormat* format, const std::string& url, std::string name)
    : name_(std::move(name)) {
  silenceLog();
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, format, nullptr, url.c_str()), "start " + name_);
  context_.reset(context);
  context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  check(avio_open(&context->pb, url.c_str(), AVIO_FLAG_WRITE), "open " + name_);
}

void Muxer::close(AVFormatContext* context) {
  avio_closep(&context->pb);
  avformat_free_context(context);
}

void Muxer::checkWritten(int result) const {
  const int firstError = context_->pb != nullptr && context_->pb->error < 0 ? context_->pb->error : result;
  if (firstError < 0) check(firstError, "write " + name_);
}

AVStream& Muxer::addStream(AVRational timeBase) {
  AVStream& stream = *allocated(avformat_new_stream(context_.get(), nullptr));
  stream.time_base = timeBase;
  return stream;
}

void Muxer::start(Options& options) { checkWritten(avformat_write_header(context_.get(), options.get())); }

void Muxer::write(int stream, AVPacket& packet, AVRational timeBase) {
  packet.stream_index = stream;
  av_packet_rescale_ts(&packet, timeBase, context_->streams[stream]->time_base);
  checkWritten(av_write_frame(context_.get(), &packet));
}

void Muxer::finish() {
  checkWritten(av_write_trailer(context_.get()));
  checkWritten(avio_closep(&context_->pb));
}

}  // namespace pxc::media
