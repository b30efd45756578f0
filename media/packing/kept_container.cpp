#include "media/packing/kept_container.h"

#include <fcntl.h>

#include <filesystem>

#include "media/ffmpeg_releases.h"
#include "media/kept_elements.h"
#include "media/unpacking/container.h"

namespace pxc::media {
namespace {

constexpr size_t kAdditionIdSize = 8;
constexpr AVRational kMatroskaTick = {1, 1000};

bool isDemuxedBy(const AVFormatContext& input, const char* demuxer) {
  return input.iformat == av_find_input_format(demuxer);
}

ByteView takeLine(ByteView& text) {
  const ByteView line(text.begin(), std::ranges::find(text, '\n'));
  text = text.subspan(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

KeptContainer::KeptContainer(const SourceStreams& streams, bool salvages) : streams_(streams) {
  const AVFormatContext& input = streams.input();
  const bool isMp4 = isDemuxedBy(input, "mov");
  if (!isMp4 && !isDemuxedBy(input, "matroska")) {
    // An image or an elementary stream is nothing but its packets.
    if (!isImage(input.iformat->name) && (input.iformat->flags & AVFMT_NOTIMESTAMPS) == 0)
      losses_.insert(fmt::format(
          "the {} container's own fields, such as its stream ids and any that FFmpeg does not read",
          input.iformat->name));
    return;
  }
  const auto lose = [&](std::string_view cause) {
    losses_.insert(
        fmt::format("anything that FFmpeg does not read, such as {}, because {}",
                    isMp4 ? "XMP and what an edit list cuts out" : "rotation, cropping and editions", cause));
  };
  if (!isMp4 && av_cmp_q(streams.video().timeBase, kMatroskaTick) < 0)
    losses_.insert("times that are finer than a millisecond");
  if (salvages) {
    lose("the source is salvaged");
  } else if (!streams.fileSize()) {
    lose("the source is a pipe or a URL");
  } else {
    try {
      isMp4 ? keepMp4() : keepMatroska();
    } catch (const Error& error) {
      lose(error.what());
    }
  }
}

// The file's own ending gets it back, and so does the usual one for its brand.
void KeptContainer::keepMp4() {
  const std::string& path = streams_.location().name;
  remainder_.emplace(File::open(path, O_RDONLY, path));
  endings_ = Tags::of(streams_.input().metadata).find("major_brand") == "qt  " ? "mov" : "mp4";
  if (const std::string ending = std::filesystem::path(path).extension(); ending.size() > 1)
    endings_ = ending.substr(1) == endings_ ? endings_ : ending.substr(1) + "," + endings_;
}

void KeptContainer::keepMatroska() {
  const Contents contents = streams_.contents();
  if (contents.origin != streams_.origin() && !contents.chapters.empty())
    fail(PXC_ERROR_UNSUPPORTED, "its chapters must be moved to start from 0");
  Source source(streams_.location());
  ebml::KeptElements kept = ebml::elementsToKeep(source);
  if (kept.trackCount + contents.attachments.size() != streams_.input().nb_streams)
    fail(PXC_ERROR_UNSUPPORTED, "FFmpeg has passed over one of its tracks");
  elements_ = std::move(kept.bytes);
}

void KeptContainer::addTo(Contents& contents) const {
  contents.originalEndings = endings_;
  contents.matroskaElements = elements_;
}

void KeptContainer::prepare(AVPacket& packet) {
  if (!remainder_ || !remainder_->exclude(packet)) packet.pos = -1;
  prepareAddition(packet);
}

// mkvmerge stores a WebVTT cue's settings, identifier and comments as the lines of a block addition, which
// FFmpeg's muxer would leave out.
void KeptContainer::prepareAddition(AVPacket& packet) {
  size_t size = 0;
  const uint8_t* bytes = av_packet_get_side_data(&packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL, &size);
  if (size < kAdditionIdSize) return;
  const ByteView addition(bytes, size);
  if (streams_.input().streams[packet.stream_index]->codecpar->codec_id != AV_CODEC_ID_WEBVTT) {
    if (!kMatroskaWritesAnyAddition && readBigEndian(addition.first(kAdditionIdSize)) != 1)
      losses_.insert("the blocks' additions, such as HDR10+, which this FFmpeg does not write");
    return;
  }
  ByteView text = addition.subspan(kAdditionIdSize);
  for (const uint32_t type : {AV_PKT_DATA_WEBVTT_SETTINGS, AV_PKT_DATA_WEBVTT_IDENTIFIER}) {
    if (const ByteView line = takeLine(text); !line.empty())
      SideData{type, {line.begin(), line.end()}}.addTo(packet);
  }
  if (!text.empty()) losses_.insert("the comments between WebVTT cues");
}

}  // namespace pxc::media
