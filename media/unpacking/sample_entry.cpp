#include "media/unpacking/sample_entry.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "base/file.h"
#include "media/mp4/headers.h"
#include "media/mp4/movie.h"

extern "C" {
#include <libavutil/dovi_meta.h>
}

namespace pxc::media {

uint32_t baseTagOf(uint32_t tag) {
  constexpr std::array<std::pair<uint32_t, uint32_t>, 4> kTags = {
      {{MKTAG('d', 'v', 'h', '1'), MKTAG('h', 'v', 'c', '1')},
       {MKTAG('d', 'v', 'h', 'e'), MKTAG('h', 'e', 'v', '1')},
       {MKTAG('d', 'v', 'a', '1'), MKTAG('a', 'v', 'c', '1')},
       {MKTAG('d', 'v', 'a', 'v'), MKTAG('a', 'v', 'c', '3')}}};
  const auto* found = std::ranges::find(kTags, tag, &std::pair<uint32_t, uint32_t>::first);
  return found != kTags.end() ? found->second : 0;
}

Bytes withSampleEntryType(ByteView trak, uint32_t tag) {
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> type{};
  return mp4::withSampleEntry(trak,
                              {av_fourcc_make_string(type.data(), tag), mp4::firstSampleEntry(trak).body});
}

Bytes dolbyVisionEntryFor(ByteView trak, ByteView record) {
  AVDOVIDecoderConfigurationRecord fields{};
  std::memcpy(&fields, record.data(), std::min(record.size(), sizeof fields));
  Bytes body = {fields.dv_version_major, fields.dv_version_minor};
  appendBigEndian(body,
                  fields.dv_profile << 9 | fields.dv_level << 3 | fields.rpu_present_flag << 2 |
                      fields.el_present_flag << 1 | fields.bl_present_flag,
                  2);
  body.push_back(static_cast<uint8_t>(fields.dv_bl_signal_compatibility_id << 4));
  body.resize(24);
  const char* type = fields.dv_profile > 10 ? "dvwC" : fields.dv_profile > 7 ? "dvvC" : "dvcC";
  return mp4::boxOf(mp4::firstSampleEntry(trak).type,
                    {Bytes(mp4::kVisualEntryFieldsSize), mp4::boxOf(type, {body})});
}

void editTracks(const std::string& url, const std::function<void(std::vector<Bytes>& traks)>& edit) {
  const std::string path = pathIn(url).value();
  Source source((Location(path)));
  const mp4::LoadedBox movie = mp4::findMovieBox(source);
  std::vector<Bytes> traks;
  for (const mp4::Box& box : mp4::boxesIn(movie.body)) {
    if (box.type == "trak") traks.emplace_back(box.body.begin(), box.body.end());
  }
  edit(traks);
  Bytes body;
  auto next = traks.begin();
  for (const mp4::Box& box : mp4::boxesIn(movie.body))
    append(body, mp4::boxOf(box.type, {box.type == "trak" ? ByteView(*next++) : box.body}));
  uint64_t duration = 0;
  for (const Bytes& trak : traks) duration = std::max(duration, mp4::durationOfTrack(trak));
  body = mp4::withMovieDuration(body, duration);
  if (body == movie.body) return;
  const Bytes edited = mp4::boxOf("moov", {body});
  const File file = File::open(path, O_WRONLY, "the output");
  file.writeAt(movie.start, edited);
  if (ftruncate(file.descriptor(), static_cast<off_t>(movie.start + edited.size())) != 0)
    failSystem("finish", "the output");
}

}  // namespace pxc::media
