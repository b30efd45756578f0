#include "media/packing/kept_container.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "media/ffmpeg_releases.h"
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

// Counts the different samples in the demuxer's index that lack these flags. An edit list may repeat some.
int64_t sampleCountOf(AVStream& stream, int without) {
  std::vector<int64_t> positions;
  for (int i = 0; i < avformat_index_get_entries_count(&stream); ++i) {
    const AVIndexEntry* entry = avformat_index_get_entry(&stream, i);
    if ((entry->flags & without) == 0) positions.push_back(entry->pos);
  }
  std::ranges::sort(positions);
  return std::ranges::unique(positions).begin() - positions.begin();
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
  if (!salvages && streams.fileSize() && pathIn(streams.location().url)) {
    keepEveryByte(!isMp4 ? "mkv" : Tags::of(input.metadata).find("major_brand") == "qt  " ? "mov" : "mp4");
    return;
  }
  losses_.insert(fmt::format(
      "anything that FFmpeg does not read, such as {}, because the source is {}",
      isMp4 ? "XMP and what an edit list cuts out"
            : "cropping, editions, UIDs, binary tags and the tracks' own codec ids and private data",
      salvages ? "salvaged" : "a pipe or a URL"));
  if (!isMp4 && av_cmp_q(streams.video().timeBase, kMatroskaTick) < 0)
    losses_.insert("times that are finer than a millisecond");
}

// The file's own ending gets it back, and so does the usual one for its container.
void KeptContainer::keepEveryByte(const std::string& usualEnding) {
  const Location& location = streams_.location();
  remainder_.emplace(File::open(location.name, O_RDONLY, location.name));
  const std::string ending = std::filesystem::path(location.name).extension();
  endings_ = ending.size() > 1 && ending.substr(1) != usualEnding ? ending.substr(1) + "," + usualEnding
                                                                  : usualEnding;
  std::vector<Attachment> attachments = streams_.contents().attachments;
  remainder_->exclude(attachments, streams_.fileSize().value());
  for (const Attachment& attachment : attachments) attachmentPositions_.push_back(attachment.position);
}

void KeptContainer::addTo(Contents& contents) const {
  contents.originalEndings = endings_;
  for (size_t i = 0; i < attachmentPositions_.size(); ++i)
    contents.attachments.at(i).position = attachmentPositions_[i];
}

// The index leaves out the samples that decoding does not need, which only the remainder holds.
uint64_t KeptContainer::hiddenPictureCount() const {
  const AVFormatContext& input = streams_.input();
  uint64_t count = 0;
  for (AVStream* stream : std::span(input.streams, isDemuxedBy(input, "mov") ? input.nb_streams : 0)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO) continue;
    count += std::max(sampleCountOf(*stream, 0), remainder_ ? stream->nb_frames : 0) -
             sampleCountOf(*stream, AVINDEX_DISCARD_FRAME);
  }
  return count;
}

void KeptContainer::prepare(AVPacket& packet) {
  if (remainder_) {
    remainder_->exclude(packet);
  } else {
    packet.pos = -1;
  }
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
    if (!remainder_ && !kMatroskaWritesAnyAddition && readBigEndian(addition.first(kAdditionIdSize)) != 1)
      losses_.insert("the blocks' additions, such as HDR10+, which this FFmpeg does not write");
    return;
  }
  ByteView text = addition.subspan(kAdditionIdSize);
  for (const uint32_t type : {AV_PKT_DATA_WEBVTT_SETTINGS, AV_PKT_DATA_WEBVTT_IDENTIFIER}) {
    if (const ByteView line = takeLine(text); !line.empty())
      SideData{type, {line.begin(), line.end()}}.addTo(packet);
  }
  if (!remainder_ && !text.empty()) losses_.insert("the comments between WebVTT cues");
}

}  // namespace pxc::media
