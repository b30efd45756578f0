#include "media/manifest/hls_media.h"

#include "media/input_kind.h"
#include "media/text/lines.h"

extern "C" {
#include <libavutil/parseutils.h>
}

namespace pxc::media::hls {
namespace {

int64_t countIn(std::string_view text) {
  const int64_t count = numberIn<int64_t>(text).value_or(-1);
  if (count < 0 || count > INT64_MAX / 4) fail(PXC_ERROR_FORMAT, "a number is malformed or out of range");
  return count;
}

int64_t secondsIn(std::string_view text) {
  const std::optional<int64_t> time = microsecondsIn(text);
  if (!time) fail(PXC_ERROR_FORMAT, "a duration is malformed or out of range");
  return *time;
}

// With no offset, the range begins at `start`.
Extent<uint64_t> byteRangeIn(std::string_view text, uint64_t start) {
  const int64_t size = countIn(takeUntil(text, '@'));
  if (!text.empty()) start = countIn(text);
  if (size == 0 || start > INT64_MAX / 2) fail(PXC_ERROR_FORMAT, "a byte range is empty or out of range");
  return {start, start + size};
}

Block ivIn(std::string_view text) {
  constexpr size_t kDigits = 2 * sizeof(Block);
  const std::string_view digits = text.substr(std::min<size_t>(2, text.size()));
  const std::optional<Bytes> bytes =
      (text.starts_with("0x") || text.starts_with("0X")) && digits.size() <= kDigits
          ? fromHex(std::string(kDigits - digits.size(), '0').append(digits))
          : std::nullopt;
  if (!bytes) fail(PXC_ERROR_FORMAT, "an IV is malformed");
  Block iv{};
  std::ranges::copy(*bytes, iv.begin());
  return iv;
}

class MediaReader {
 public:
  MediaPlaylist read(const ResourceReader::Document& document) {
    playlist_.url = document.url;
    forEachLine(document.bytes, [this](std::string_view tag, std::string_view value) {
      if (tag.empty()) return addEntry(value);
      readSegmentTag(tag, value);
      readPlaylistTag(tag, value);
    });
    if (!hasTarget_)
      fail(PXC_ERROR_FORMAT, "it has no #EXT-X-TARGETDURATION, so it is no HLS media playlist");
    return std::move(playlist_);
  }

 private:
  void readPlaylistTag(std::string_view tag, std::string_view value) {
    if (tag == "EXT-X-TARGETDURATION") {
      playlist_.targetDuration = secondsIn(value);
      hasTarget_ = true;
    }
    if (tag == "EXT-X-MEDIA-SEQUENCE") playlist_.firstSequence = countIn(value);
    if (tag == "EXT-X-DISCONTINUITY-SEQUENCE") discontinuity_ = countIn(value);
    if (tag == "EXT-X-SERVER-CONTROL")
      playlist_.holdBack = microsecondsIn(attributeIn(value, "HOLD-BACK")).value_or(0);
    if (tag == "EXT-X-PLAYLIST-TYPE") playlist_.isEvent = value == "EVENT";
    if (tag == "EXT-X-ENDLIST" || (tag == "EXT-X-PLAYLIST-TYPE" && value == "VOD"))
      playlist_.isComplete = true;
    if (tag == "EXT-X-ENDLIST") playlist_.hasEndTag = true;
    if (tag == "EXT-X-STREAM-INF") fail(PXC_ERROR_FORMAT, "a variant is itself a list of variants");
  }

  void readSegmentTag(std::string_view tag, std::string_view value) {
    if (tag == "EXTINF") {
      if (value.starts_with('-'))
        fail(PXC_ERROR_FORMAT, "it is a plain M3U list of files or channels, and not HLS");
      duration_ = std::max<int64_t>(secondsIn(takeUntil(value, ',')), 1);
    }
    if (tag == "EXT-X-BYTERANGE")
      range_ = byteRangeIn(value, playlist_.entries.empty() ? 0 : playlist_.entries.back().media.end);
    if (tag == "EXT-X-DISCONTINUITY") ++discontinuity_;
    if (tag == "EXT-X-GAP") isGap_ = true;
    if (tag == "EXT-X-KEY") readKey(value);
    if (tag == "EXT-X-MAP") {
      const std::string_view range = attributeIn(value, "BYTERANGE");
      const auto [start, end] = range.empty() ? kWhole : byteRangeIn(range, 0);
      map_ =
          std::make_shared<Resource>(Resource{std::string(attributeIn(value, "URI")), start, end, nextIv()});
    }
    if (int64_t date = 0;
        tag == "EXT-X-PROGRAM-DATE-TIME" && av_parse_time(&date, std::string(value).c_str(), 0) >= 0)
      playlist_.date = date - playlist_.duration;
  }

  // The key's URI is never read, since keys come only from the user.
  void readKey(std::string_view attributes) {
    method_ = manifestWord(attributeIn(attributes, "METHOD"));
    if (method_ != "NONE" && method_ != "AES-128" && !method_.starts_with("SAMPLE-AES"))
      fail(PXC_ERROR_UNSUPPORTED, "its segments are encrypted with the method '{}', which pixelcrypt lacks",
           method_);
    const std::string_view iv = attributeIn(attributes, "IV");
    iv_ = method_ == "AES-128" && !iv.empty() ? std::optional(ivIn(iv)) : std::nullopt;
  }

  std::optional<Block> nextIv() const {
    if (method_ != "AES-128") return std::nullopt;
    return iv_ ? iv_ : ivIn(fmt::format("{:#x}", playlist_.firstSequence + std::ssize(playlist_.entries)));
  }

  void addEntry(std::string_view uri) {
    if (!duration_) fail(PXC_ERROR_FORMAT, "a segment has no #EXTINF");
    if (playlist_.entries.size() == kMaxSegments)
      fail(PXC_ERROR_LIMIT, "it has more than {} segments", kMaxSegments);
    if (method_.starts_with("SAMPLE-AES") && !map_) {
      fail(PXC_ERROR_UNSUPPORTED,
           "it has SAMPLE-AES in a transport stream or packed audio; pixelcrypt has that only in fragmented "
           "MP4");
    }
    const auto [start, end] = std::exchange(range_, kWhole);
    playlist_.entries.push_back({{std::string(uri), start, end, nextIv()},
                                 map_,
                                 playlist_.duration,
                                 discontinuity_,
                                 std::exchange(isGap_, false)});
    playlist_.duration += std::exchange(duration_, std::nullopt).value();
    if (playlist_.duration >= kMaxTextTime) fail(PXC_ERROR_FORMAT, "a duration is out of range");
  }

  static constexpr Extent<uint64_t> kWhole = {0, UINT64_MAX};

  MediaPlaylist playlist_;
  bool hasTarget_ = false;
  // These hold for the next segment.
  std::optional<int64_t> duration_;
  Extent<uint64_t> range_ = kWhole;
  bool isGap_ = false;
  // These hold until a tag changes them.
  std::shared_ptr<const Resource> map_;
  std::string method_;
  std::optional<Block> iv_;
  uint64_t discontinuity_ = 0;
};

}  // namespace

void forEachLine(ByteView playlist, const std::function<void(std::string_view, std::string_view)>& action) {
  if (inputKindOf(playlist) != InputKind::Playlist)
    fail(PXC_ERROR_FORMAT, "it is {}, and not an HLS playlist",
         describeInput(playlist).value_or("binary data"));
  std::string_view rest = withoutByteOrderMark(textOf(playlist));
  for (size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = takeLine(rest);
    try {
      if (line.starts_with("#EXT-X-DEFINE"))
        fail(PXC_ERROR_UNSUPPORTED, "it defines variables, which are not substituted");
      if (line.starts_with("#EXT")) {
        const std::string_view tag = trimmed(takeUntil(line, ':').substr(1));
        action(tag, trimmed(line));
      } else if (!line.empty() && !line.starts_with('#')) {
        action("", line);
      }
    } catch (const Error& error) {
      fail(error.status(), "line {}: {}", number, error.what());
    }
  }
}

std::string_view attributeIn(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view own = trimmed(takeUntil(list, '='));
    std::string_view value;
    if (list.starts_with('"')) {
      list.remove_prefix(1);
      value = takeUntil(list, '"');
      takeUntil(list, ',');
    } else {
      value = trimmed(takeUntil(list, ','));
    }
    if (own == name) return value;
  }
  return {};
}

MediaPlaylist MediaPlaylist::parse(const ResourceReader::Document& document) {
  return MediaReader().read(document);
}

}  // namespace pxc::media::hls
