#include "media/input_kind.h"

#include "media/ebml.h"
#include "media/mp4/boxes.h"
#include "media/text/lines.h"

namespace pxc::media {
namespace {

struct KnownStart {
  std::string_view magic;
  const char* words;
};

constexpr std::array<KnownStart, 9> kKnownStarts = {
    {{"age-encryption.org/", "an age file, which 'pixelcrypt decrypt' opens"},
     {"-----BEGIN AGE", "an age file, which 'pixelcrypt decrypt' opens"},
     {"Salted__", "a file that 'openssl enc' has encrypted"},
     {"PK\x03\x04", "a ZIP archive"},
     {"\x1f\x8b", "a gzip file"},
     {"%PDF", "a PDF document"},
     {"#EXTM3U", "an HLS playlist"},
     {"WEBVTT", "WebVTT subtitles"},
     {"{", "JSON"}}};

// The first of these in a document decides.
constexpr std::array<KnownStart, 6> kKnownElements = {
    {{"<html", "a web page"},
     {"<HTML", "a web page"},
     {"<!DOCTYPE html", "a web page"},
     {"<MPD", "a DASH manifest"},
     {"<SmoothStreamingMedia", "a Smooth Streaming manifest"},
     {"<tt", "TTML subtitles"}}};

bool isWebM(ByteView bytes) {
  const std::optional<ebml::Element> header =
      ebml::startsWith(bytes, ebml::kHeader) ? ebml::Element::at(bytes) : std::nullopt;
  const std::optional<ebml::Element> type = header ? header->child(ebml::kDocType) : std::nullopt;
  return type && textOf(type->body).starts_with("webm");
}

bool isTransportStream(ByteView bytes) {
  constexpr size_t kPacketSize = 188;
  return bytes.size() >= kPacketSize && bytes[0] == 'G' &&
         (bytes.size() == kPacketSize || bytes[kPacketSize] == 'G');
}

const char* audioDemuxerFor(ByteView bytes) {
  if (bytes.size() < 6) return nullptr;
  const uint64_t sync = readBigEndian(bytes.first(2));
  if (sync == 0x0b77) return bytes[5] >> 3 > 10 ? "eac3" : "ac3";
  if ((sync & 0xfff6) == 0xfff0) return "aac";
  return (sync & 0xffe6) == 0xffe2 ? "mp3" : nullptr;
}

std::optional<std::string> describeByFfmpeg(ByteView bytes) {
  Bytes padded(bytes.begin(), bytes.end());
  padded.resize(padded.size() + AVPROBE_PADDING_SIZE);
  const AVProbeData data = {.filename = "", .buf = padded.data(), .buf_size = static_cast<int>(bytes.size())};
  int score = 0;
  const AVInputFormat* format = av_probe_input_format3(&data, 1, &score);
  // A sealed file or an MP4 that has come this far is damaged.
  if (format == nullptr || score <= AVPROBE_SCORE_RETRY || format == av_find_input_format("matroska") ||
      format == av_find_input_format("mov"))
    return std::nullopt;
  if (format->name == std::string_view("dash"))
    return "a browser's display of a manifest, with other text in front";
  if (format->name == std::string_view("srt"))
    return "SubRip subtitles, which 'ffmpeg -i IN.srt OUT.vtt' converts to WebVTT";
  return fmt::format("in the format {}, which 'pixelcrypt pack' can seal",
                     format->long_name != nullptr ? format->long_name : format->name);
}

}  // namespace

InputKind inputKindOf(ByteView bytes) {
  const std::string_view text = trimmed(withoutByteOrderMark(textOf(bytes)));
  if (bytes.size() >= 8 && mp4::canStartAFile({bytes.begin() + 4, bytes.begin() + 8})) return InputKind::Mp4;
  if (isWebM(bytes)) return InputKind::WebM;
  if (isTransportStream(bytes)) return InputKind::TransportStream;
  if (text.starts_with("WEBVTT")) return InputKind::WebVtt;
  if (text.starts_with("#EXTM3U")) return InputKind::Playlist;
  if (text.starts_with('<') || text.starts_with("\xff\xfe<")) return InputKind::Xml;
  if (text.starts_with("ID3") || audioDemuxerFor(bytes) != nullptr) return InputKind::PackedAudio;
  return InputKind::Other;
}

const char* demuxerFor(ByteView bytes) {
  if (isWebM(bytes)) return "matroska";
  return isTransportStream(bytes) ? "mpegts" : audioDemuxerFor(bytes);
}

std::optional<std::string> describeInput(ByteView bytes) {
  if (bytes.empty()) return "empty";
  const std::string_view text = trimmed(withoutByteOrderMark(textOf(bytes)));
  for (const auto& [magic, words] : kKnownStarts) {
    if (text.starts_with(magic)) return words;
  }
  if (inputKindOf(bytes) == InputKind::Xml) {
    const auto* first = std::ranges::min_element(
        kKnownElements, {}, [&](const KnownStart& each) { return text.find(each.magic); });
    return text.find(first->magic) != std::string_view::npos ? first->words : "XML";
  }
  if (std::optional<std::string> format = describeByFfmpeg(bytes)) return format;
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte >= ' ' || std::isspace(byte) != 0; }))
    return "text";
  return std::nullopt;
}

void failOtherKind(const std::string& name, ByteView head) {
  const std::optional<std::string> kind = describeInput(head);
  if (!kind) failUnknown(name);
  fail(PXC_ERROR_FORMAT, "{} is not a sealed file or an encrypted video: it is {}", name, *kind);
}

}  // namespace pxc::media
