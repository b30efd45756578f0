#include "media/unpacking/sample_entry.h"

#include "media/mp4/boxes.h"
#include "media/source.h"

namespace pxc::media {
namespace {

constexpr const char* kFinishing = "finish the Dolby Vision track";

uint64_t sampleEntryTypeOffset(Source& file, size_t track) {
  for (uint64_t offset = 0;;) {
    const mp4::BoxHeader box =
        mp4::BoxHeader::parse(file.read(offset, mp4::BoxHeader::kMaxSize), file.size() - offset).value();
    if (box.type == "moov") {
      const Bytes movie = file.read(offset + box.bodyStart, box.size - box.bodyStart);
      std::vector<mp4::Box> tracks = mp4::boxesIn(movie);
      std::erase_if(tracks, [](const mp4::Box& each) { return each.type != "trak"; });
      // The type follows the version and flags, the count of entries, and the first one's size.
      return offset + box.bodyStart +
             (mp4::requireBox(tracks.at(track).body, "mdia/minf/stbl/stsd").data() - movie.data()) + 12;
    }
    offset += box.size;
  }
}

}  // namespace

uint32_t baseTagOf(uint32_t tag) {
  constexpr std::array<std::pair<uint32_t, uint32_t>, 4> kTags = {
      {{MKTAG('d', 'v', 'h', '1'), MKTAG('h', 'v', 'c', '1')},
       {MKTAG('d', 'v', 'h', 'e'), MKTAG('h', 'e', 'v', '1')},
       {MKTAG('d', 'v', 'a', '1'), MKTAG('a', 'v', 'c', '1')},
       {MKTAG('d', 'v', 'a', 'v'), MKTAG('a', 'v', 'c', '3')}}};
  const auto* found = std::ranges::find(kTags, tag, &std::pair<uint32_t, uint32_t>::first);
  return found != kTags.end() ? found->second : 0;
}

void setSampleEntryType(const std::string& url, size_t track, uint32_t tag) {
  Source file(Location(url.substr(url.find(':') + 1)));
  const uint64_t offset = sampleEntryTypeOffset(file, track);
  Options options;
  options.set("truncate", "0");
  AVIOContext* opened = nullptr;
  check(avio_open2(&opened, url.c_str(), AVIO_FLAG_WRITE, nullptr, options.get()), kFinishing);
  const Io io(opened);
  avio_seek(opened, static_cast<int64_t>(offset), SEEK_SET);
  avio_wl32(opened, tag);
  avio_flush(opened);
  check(opened->error, kFinishing);
}

}  // namespace pxc::media
