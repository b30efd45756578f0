// Each record's fields are listed once, in a function that both writes and reads them.
#include "media/description.h"

#include "base/wire.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace pxc::media {
namespace {

constexpr size_t kAttachmentPieceSize = kMiB;
// A count is checked before anything is allocated for it.
constexpr int64_t kMaxListSize = 65536;
constexpr int kMaxDescribedChannels = 1024;
constexpr const char* kMalformedDescription = "the file's description is malformed";

struct FieldWriter {
  static constexpr bool kReads = false;

  template <typename T>
  void number(const T& value, int64_t /*min*/ = 0, int64_t /*max*/ = 0) {
    appendSignedVarint(written, static_cast<int64_t>(value));
  }

  template <typename T>
  void bytes(const T& value) {
    number(value.size());
    append(written, viewOf(value.data(), value.size()));
  }

  template <typename T, typename Action>
  void list(const std::vector<T>& items, const Action& action) {
    if (items.size() > kMaxListSize)
      fail(PXC_ERROR_LIMIT, "the video has more than {} tags, chapters or attachments", kMaxListSize);
    number(items.size());
    for (const T& item : items) action(item);
  }

  Bytes written;
};

struct FieldReader {
  static constexpr bool kReads = true;

  template <typename T>
  void number(T& value, int64_t min = INT32_MIN, int64_t max = INT32_MAX) {
    const int64_t found = wire.signedVarint();
    wire.require(found >= min && found <= max);
    value = static_cast<T>(found);
  }

  template <typename T>
  void bytes(T& value) {
    const ByteView found = wire.bytes(wire.signedVarint());
    value.assign(found.begin(), found.end());
  }

  template <typename T, typename Action>
  void list(std::vector<T>& items, const Action& action) {
    size_t count = 0;
    number(count, 0, kMaxListSize);
    while (items.size() < count) action(items.emplace_back());
  }

  WireReader wire;
};

// FFmpeg's numbers for these differ between its releases, so the file has their names.
struct CodecNames {
  std::string codec;
  std::string format;
  std::string channelLayout;
};

CodecNames namesOf(const AVCodecParameters& parameters) {
  const char* format = parameters.codec_type == AVMEDIA_TYPE_AUDIO
                           ? av_get_sample_fmt_name(static_cast<AVSampleFormat>(parameters.format))
                           : av_get_pix_fmt_name(static_cast<AVPixelFormat>(parameters.format));
  std::array<char, kKiB> layout{};
  if (parameters.ch_layout.order != AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_describe(&parameters.ch_layout, layout.data(), layout.size());
  return {avcodec_get_name(parameters.codec_id), format != nullptr ? format : "", layout.data()};
}

void applyNames(const CodecNames& names, int channels, AVCodecParameters& parameters) {
  const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(names.codec.c_str());
  parameters.codec_id = codec != nullptr ? codec->id : AV_CODEC_ID_NONE;
  parameters.format = parameters.codec_type == AVMEDIA_TYPE_AUDIO
                          ? static_cast<int>(av_get_sample_fmt(names.format.c_str()))
                          : av_get_pix_fmt(names.format.c_str());
  AVChannelLayout& layout = parameters.ch_layout;
  if (!names.channelLayout.empty() &&
      av_channel_layout_from_string(&layout, names.channelLayout.c_str()) >= 0 &&
      layout.nb_channels == channels)
    return;
  av_channel_layout_uninit(&layout);
  layout.nb_channels = channels;
}

void transferRatio(auto& io, auto& ratio, int64_t min) {
  io.number(ratio.num, min, INT32_MAX);
  io.number(ratio.den, min, INT32_MAX);
}

void transferTags(auto& io, auto& tags) {
  io.list(tags.entries, [&](auto& entry) {
    io.bytes(entry.first);
    io.bytes(entry.second);
  });
}

template <typename Io>
void transferParameters(Io& io, AVCodecParameters& parameters) {
  CodecNames names = namesOf(parameters);
  ColourTags colour = colourTagsOf(parameters);
  Bytes extradata(extradataOf(parameters).begin(), extradataOf(parameters).end());
  int channels = parameters.ch_layout.nb_channels;
  io.number(parameters.codec_type, AVMEDIA_TYPE_UNKNOWN, AVMEDIA_TYPE_ATTACHMENT);
  for (std::string* name : {&names.codec, &names.format, &names.channelLayout}) io.bytes(*name);
  io.bytes(extradata);
  io.number(parameters.codec_tag, 0, UINT32_MAX);
  io.number(parameters.bit_rate, INT64_MIN, INT64_MAX);
  for (int* field :
       {&parameters.profile, &parameters.level, &parameters.bits_per_coded_sample,
        &parameters.bits_per_raw_sample, &parameters.width, &parameters.height, &parameters.video_delay,
        &parameters.sample_rate, &parameters.block_align, &parameters.frame_size, &parameters.initial_padding,
        &parameters.trailing_padding, &parameters.seek_preroll})
    io.number(*field);
  io.number(channels, 0, kMaxDescribedChannels);
  transferRatio(io, parameters.sample_aspect_ratio, INT32_MIN);
  io.number(parameters.field_order, 0, AV_FIELD_BT);
  io.number(parameters.chroma_location, 0, AVCHROMA_LOC_BOTTOM);
  for (uint8_t* code : {&colour.primaries, &colour.transfer, &colour.matrix}) io.number(*code, 0, UINT8_MAX);
  io.number(colour.range, 0, AVCOL_RANGE_JPEG);
  if constexpr (Io::kReads) {
    applyNames(names, channels, parameters);
    setExtradata(parameters, extradata);
    setColourTags(parameters, colour);
  }
}

template <typename Io>
void transferTrack(Io& io, auto& track) {
  if constexpr (Io::kReads) track.parameters.reset(allocated(avcodec_parameters_alloc()));
  int64_t sourceIndex = track.sourceIndex ? int64_t{*track.sourceIndex} : -1;
  io.number(sourceIndex, -1, INT32_MAX);
  if constexpr (Io::kReads)
    track.sourceIndex = sourceIndex >= 0 ? std::optional<uint32_t>(sourceIndex) : std::nullopt;
  transferRatio(io, track.timeBase, 1);
  transferRatio(io, track.frameRate, 0);
  transferRatio(io, track.pixelAspect, INT32_MIN);
  io.number(track.disposition);
  io.number(track.peakLuminance, 0, UINT16_MAX);
  transferTags(io, track.tags);
  io.list(track.sideData, [&](auto& data) {
    io.number(data.type, 0, kMaxSideDataType);
    io.bytes(data.bytes);
  });
  transferParameters(io, *track.parameters);
}

// `transferSize` is called for each attachment.
void transferContents(auto& io, auto& contents, const auto& transferSize) {
  io.bytes(contents.container);
  io.number(contents.origin);
  transferTags(io, contents.tags);
  io.list(contents.tracks, [&](auto& track) { transferTrack(io, track); });
  io.list(contents.chapters, [&](auto& chapter) {
    transferRatio(io, chapter.timeBase, 1);
    io.number(chapter.start, INT64_MIN, INT64_MAX);
    io.number(chapter.end, INT64_MIN, INT64_MAX);
    transferTags(io, chapter.tags);
  });
  io.list(contents.attachments, [&](auto& attachment) {
    transferTrack(io, attachment.info);
    transferSize(attachment);
    io.number(attachment.position, -1, INT64_MAX);
  });
  io.list(contents.programmes, [&](auto& programme) {
    io.number(programme.number, 0, UINT16_MAX);
    transferTags(io, programme.tags);
    io.list(programme.sourceIndices, [&](auto& index) { io.number(index, 0, INT32_MAX); });
  });
  io.bytes(contents.originalEndings);
}

void addToAttachmentsSize(uint64_t& total, uint64_t size) {
  total += size;
  if (total > kMaxAttachmentsSize)
    fail(PXC_ERROR_LIMIT, "the attachments are past the limit of {} MiB", kMaxAttachmentsSize / kMiB);
}

}  // namespace

void writeDescription(const Contents& contents, const std::function<void(ByteView)>& write) {
  FieldWriter io;
  uint64_t total = 0;
  transferContents(io, contents, [&](const Attachment& attachment) {
    addToAttachmentsSize(total, attachment.bytes.size());
    io.number(attachment.bytes.size());
  });
  // Seal nothing that could not be opened.
  const DescriptionReader trial(io.written);
  write(io.written);
  for (const Attachment& attachment : contents.attachments) {
    const ByteView bytes = attachment.bytes;
    for (size_t at = 0; at < bytes.size(); at += kAttachmentPieceSize)
      write(bytes.subspan(at, std::min(kAttachmentPieceSize, bytes.size() - at)));
  }
}

DescriptionReader::DescriptionReader(ByteView payload) {
  FieldReader io{{payload, PXC_ERROR_FORMAT, kMalformedDescription}};
  uint64_t total = 0;
  transferContents(io, contents_, [&](const Attachment& /*attachment*/) {
    io.number(sizes_.emplace_back(), 0, INT32_MAX);
    addToAttachmentsSize(total, sizes_.back());
  });
  io.wire.require(io.wire.rest().empty());
  skipWholeAttachments();
}

void DescriptionReader::skipWholeAttachments() {
  while (!isWhole() && contents_.attachments[wholeCount_].bytes.size() == sizes_[wholeCount_]) ++wholeCount_;
}

void DescriptionReader::add(ByteView payload) {
  if (isWhole() || payload.empty() ||
      payload.size() > sizes_[wholeCount_] - contents_.attachments[wholeCount_].bytes.size())
    throw Error(PXC_ERROR_FORMAT, kMalformedDescription);
  append(contents_.attachments[wholeCount_].bytes, payload);
  skipWholeAttachments();
}

Contents DescriptionReader::take() {
  contents_.attachments.resize(wholeCount_);
  return std::move(contents_);
}

}  // namespace pxc::media
