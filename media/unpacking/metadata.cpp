#include "media/unpacking/metadata.h"

#include "media/track_setup.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace pxc::media {
namespace {

// The muxer writes these from the file's own structure.
constexpr const char* kStructuralTags = "major_brand,minor_version,compatible_brands";
// MP4 has a box for each of these. Any other tag needs QuickTime's list of keys, which takes their place.
constexpr const char* kMp4Tags =
    "title,artist,album_artist,composer,album,date,encoder,comment,genre,copyright,grouping,lyrics,"
    "description,"
    "synopsis,show,episode_id,network,keywords,episode_sort,season_number,media_type,hd_video,gapless_"
    "playback,"
    "compilation,track,disc,creation_time,location,location-eng,timecode";

constexpr const char* kMovTags =
    "title,artist,album,date,encoder,comment,genre,copyright,make,model,keywords,creation_time,location,"
    "location-eng,timecode";

constexpr int64_t kMaxChapterRounding = 100000;

bool isCover(const Attachment& attachment) { return attachment.info.type() == AVMEDIA_TYPE_VIDEO; }

// Unless it is asked to, the MP4 muxer writes colour tags only if all three are given.
bool hasColourTag(const TrackInfo& track) {
  const ColourTags tags = colourTagsOf(*track.parameters);
  return track.sourceIndex && track.type() == AVMEDIA_TYPE_VIDEO &&
         track.parameters->codec_id != AV_CODEC_ID_MJPEG &&
         (tags.primaries != kUnspecified || tags.transfer != kUnspecified || tags.matrix != kUnspecified ||
          tags.range == ColourTags::Range::Full);
}

void addChapter(AVFormatContext& context, const Chapter& chapter, int64_t origin) {
  auto* added = static_cast<AVChapter*>(allocated(av_mallocz(sizeof(AVChapter))));
  auto count = static_cast<int>(context.nb_chapters);
  if (av_dynarray_add_nofree(static_cast<void*>(&context.chapters), &count, added) < 0) {
    av_free(added);
    throw std::bad_alloc();
  }
  context.nb_chapters = count;
  const int64_t offset = toTicks(origin, chapter.timeBase);
  added->id = count;
  added->time_base = chapter.timeBase;
  added->start = std::max<int64_t>(av_sat_add64(chapter.start, offset), 0);
  added->end = std::max(av_sat_add64(chapter.end, offset), added->start);
  chapter.tags.addTo(&added->metadata);
}

}  // namespace

std::vector<std::string> addTagsAndChapters(Muxer& muxer, Options& options, const Container& container,
                                            const Contents& contents) {
  std::vector<std::string> leftOut;
  Tags tags = contents.tags;
  std::erase_if(tags.entries,
                [](const auto& tag) { return av_match_name(tag.first.c_str(), kStructuralTags) != 0; });
  tags.addTo(&muxer.context().metadata);
  if (container.isMp4()) {
    const bool isMov = container.name() == "mov";
    std::erase_if(tags.entries, [&](const auto& tag) {
      return av_match_name(tag.first.c_str(), isMov ? kMovTags : kMp4Tags) != 0;
    });
    // The muxer writes a cover only among the boxes.
    const bool usesKeys =
        !tags.entries.empty() && (isMov || std::ranges::none_of(contents.attachments, isCover));
    const std::string flags = std::string(usesKeys ? "+use_metadata_tags" : "") +
                              (std::ranges::any_of(contents.tracks, hasColourTag) ? "+write_colr" : "");
    if (!flags.empty()) options.set("movflags", flags);
    for (const auto& [name, value] : usesKeys ? Tags{}.entries : tags.entries)
      leftOut.push_back("the tag " + name);
  }
  if (container.holdsChapters()) {
    // An MP4's chapters follow each other from 0.
    if (const Chapter* first = contents.chapters.data();
        container.isMp4() && !contents.chapters.empty() &&
        toMicroseconds(first->start, first->timeBase) > kMaxChapterRounding)
      addChapter(muxer.context(), {first->timeBase, 0, first->start, {{{"title", ""}}}}, contents.origin);
    for (const Chapter& chapter : contents.chapters) addChapter(muxer.context(), chapter, contents.origin);
  } else if (!contents.chapters.empty()) {
    leftOut.emplace_back("the chapters");
  }
  return leftOut;
}

AVStream* addAttachment(Muxer& muxer, const Container& container, const Attachment& attachment) {
  const AVCodecID codec = attachment.info.parameters->codec_id;
  if (container.isMp4() && container.name() != "mov" && isCover(attachment) &&
      av_match_name(attachment.info.codecName(), "mjpeg,png,bmp") != 0) {
    AVStream& stream = container.addStream(muxer, attachment.info);
    stream.codecpar->codec_tag = 0;
    return &stream;
  }
  if (!container.holdsAttachments()) return nullptr;
  AVStream& stream = muxer.addStream(attachment.info.timeBase);
  stream.codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
  stream.codecpar->codec_id = codec;
  setExtradata(*stream.codecpar, attachment.bytes);
  attachment.info.tags.addTo(&stream.metadata);
  // An MP4's cover has no name.
  const std::string name =
      fmt::format("cover.{}", codec == AV_CODEC_ID_MJPEG ? "jpg" : attachment.info.codecName());
  check(av_dict_set(&stream.metadata, "filename", name.c_str(), AV_DICT_DONT_OVERWRITE),
        "name an attachment");
  return &stream;
}

}  // namespace pxc::media
