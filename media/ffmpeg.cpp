#include "media/ffmpeg.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <mutex>

extern "C" {
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

// More threads only cost memory: the JPEG encoder sets the pace.
constexpr int kDecoderThreads = 4;

// FFmpeg's own codes are errno's, and tags of four letters.
constexpr int kFirstOwnError = -0x10000;

struct OwnErrors {
  std::mutex mutex;
  std::vector<std::string> reasons;
};

OwnErrors& ownErrors() {
  static OwnErrors errors;
  return errors;
}

}  // namespace

void silenceLog() { av_log_set_level(AV_LOG_QUIET); }

void freeScaler(SwsContext* scaler) { sws_freeContext(scaler); }

ByteView newExtradataOf(const AVPacket& packet) {
  size_t size = 0;
  const uint8_t* bytes = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
  return {bytes, size};
}

Packet packetOf(ByteView bytes) {
  Packet packet = makePacket();
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "make a packet");
  std::copy(bytes.begin(), bytes.end(), packet->data);
  return packet;
}

Packet withBytes(const AVPacket& packet, ByteView bytes) {
  Packet changed = packetOf(bytes);
  check(av_packet_copy_props(changed.get(), &packet), "copy a packet");
  return changed;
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

int errorCodeFor(const std::string& reason) {
  auto& [mutex, reasons] = ownErrors();
  const std::lock_guard lock(mutex);
  const auto index = std::ranges::find(reasons, reason) - reasons.begin();
  if (index == std::ssize(reasons)) reasons.push_back(reason);
  return kFirstOwnError - static_cast<int>(index);
}

std::string errorText(int result) {
  auto& [mutex, reasons] = ownErrors();
  const std::lock_guard lock(mutex);
  if (const size_t index = int64_t{kFirstOwnError} - result; index < reasons.size()) return reasons[index];
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(result, text.data(), text.size());
  return text.data();
}

int check(int result, std::string_view action) {
  if (result < 0) fail(PXC_ERROR_IO, "cannot {}: {}", action, errorText(result));
  return result;
}

Location::Location(const std::string& text, NoticeHandler handler)
    : isNetwork(strncasecmp(text.c_str(), "http://", 7) == 0 ||
                strncasecmp(text.c_str(), "https://", 8) == 0),
      url(text == "-" ? "pipe:0" : "file:" + text),
      name(text == "-" ? "standard input" : text),
      onNotice(std::move(handler)) {
  if (!isNetwork) return;
  const size_t hostStart = text.find("://") + 3;
  const std::string scheme = hostStart == 7 ? "http://" : "https://";
  const std::string rest = text.substr(hostStart);
  url = scheme + rest;
  size_t credentialsEnd = rest.rfind('@', rest.find('/'));
  // A colon that is not followed by a port must start a password that contains a slash.
  const std::string host = rest.substr(0, rest.find('/'));
  if (const size_t last = host.find_last_not_of("0123456789"); credentialsEnd == std::string::npos &&
                                                               host.find(':') != std::string::npos &&
                                                               host[last] != ':' && host[last] != ']')
    credentialsEnd = rest.rfind('@');
  const size_t start = credentialsEnd == std::string::npos ? 0 : credentialsEnd + 1;
  name = scheme + rest.substr(start, rest.find_first_of("?#", start) - start);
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
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, format, nullptr, url.c_str()), "start " + name_);
  context_.reset(context);
  context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  context->max_interleave_delta = kMaxInterleaveDelay;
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

void Muxer::interleave(int stream, AVPacket& packet, AVRational timeBase) {
  packet.stream_index = stream;
  av_packet_rescale_ts(&packet, timeBase, context_->streams[stream]->time_base);
  checkWritten(av_interleaved_write_frame(context_.get(), &packet));
}

uint64_t Muxer::finish() {
  checkWritten(av_write_trailer(context_.get()));
  const int64_t size = std::max(avio_size(context_->pb), avio_tell(context_->pb));
  checkWritten(avio_closep(&context_->pb));
  return size;
}

}  // namespace pxc::media
