#include "media/cenc/mp4_formats.h"

#include "media/source.h"
#include "media/unpacking/sample_entry.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace pxc::media {
namespace {

// Returns nothing if the box is absent.
Bytes copyOfBox(ByteView parent, std::string_view path) {
  const std::optional<ByteView> body = mp4::findBox(parent, path);
  return body ? mp4::boxOf(path.substr(path.size() - 4), {*body}) : Bytes{};
}

// Builds a `moov` box with only this track, that sample entry, and no samples.
Bytes bareHeaderOf(const mp4::Track& track, ByteView entry) {
  using mp4::boxOf;
  const ByteView list = mp4::requireBox(track.table, "stsd");
  const Bytes table = boxOf("stbl", {boxOf("stsd", {list.first(4), Bytes{0, 0, 0, 1}, entry})});
  const Bytes media = boxOf(
      "mdia", {copyOfBox(track.box, "mdia/mdhd"), copyOfBox(track.box, "mdia/hdlr"), boxOf("minf", {table})});
  return boxOf("moov",
               {copyOfBox(track.movie, "mvhd"), boxOf("trak", {copyOfBox(track.box, "tkhd"), media})});
}

// Fills in the parameters that libavformat would learn by decoding, and that its muxers need.
void completePicture(AVCodecParameters& parameters, const mp4::SampleEntry& entry) {
  if (parameters.width == 0) {
    parameters.width = static_cast<int>(readBigEndian(entry.fields.subspan(24, 2)));
    parameters.height = static_cast<int>(readBigEndian(entry.fields.subspan(26, 2)));
  }
  const auto vp9 = std::ranges::find(entry.boxes, "vpcC", &mp4::Box::type);
  if (vp9 == entry.boxes.end()) return;
  const ByteView fields = mp4::FullBox(vp9->body).bytes(3);
  const int bits = fields[2] >> 4;
  const char* chroma = std::array{"420", "420", "422", "444"}.at(fields[2] >> 1 & 3);
  parameters.profile = fields[0];
  parameters.level = fields[1];
  parameters.format = av_get_pix_fmt(
      (bits == 8 ? fmt::format("yuv{}p", chroma) : fmt::format("yuv{}p{}le", chroma, bits)).c_str());
}

CencTrack describeEntry(const mp4::Track& track, const mp4::SampleEntry& entry) {
  const Bytes clearEntry = entry.clearBox();
  const Bytes header = bareHeaderOf(track, clearEntry);
  Source source(header);
  Input input;
  bestEffort([&] { input = source.demux("mov"); });
  if (!input || input->nb_streams != 1)
    mp4::failDamaged(fmt::format("track {} cannot be understood", track.id));
  TrackInfo info = TrackInfo::of(*input->streams[0]);
  info.timeBase = {1, static_cast<int>(track.timeScale)};
  if (track.kind == mp4::TrackKind::Text) {
    if (entry.format != "tx3g") info.parameters = copyOf(*CencTrack::webVtt(info.timeBase).parameters);
    // Packagers enable every track, and subtitles should not appear unasked.
    info.disposition = 0;
    return CencTrack(std::move(info));
  }
  info.disposition = track.enabled ? AV_DISPOSITION_DEFAULT : 0;
  info.mp4Entry = clearEntry;
  // Players need HEVC's hvc1 tag and Dolby Vision's, so those are kept. The muxer chooses any other tag.
  if (entry.format != "hvc1" && baseTagOf(info.parameters->codec_tag) == 0) info.parameters->codec_tag = 0;
  if (track.kind == mp4::TrackKind::Picture) completePicture(*info.parameters, entry);
  const auto encrypted =
      std::ranges::find_if(track.entries, [](const auto& each) { return each.scheme.has_value(); });
  if (encrypted == track.entries.end()) return CencTrack(std::move(info));
  return CencTrack(std::move(info), {encrypted->scheme, encrypted->encryption.keyId});
}

// Real ciphertext never has two blocks of zeros in a row. The run is longer by skip_byte_block, since the
// skipped blocks may be zeros.
bool hasBlankCiphertext(ByteView sample, const Protection& protection) {
  static constexpr std::array<uint8_t, sizeof(Block) * 17> kZeros{};
  const size_t size = sizeof(Block) * (2 + protection.appliedPattern().skip_byte_block);
  return std::ranges::any_of(protection.protectedRanges, [&](const ByteRange& range) {
    return memmem(sample.data() + range.start, range.size, kZeros.data(), size) != nullptr;
  });
}

}  // namespace

const std::shared_ptr<const CencTrack>& Mp4Formats::of(const mp4::Track& track,
                                                       const mp4::SampleEntry& entry) {
  std::shared_ptr<const CencTrack>& format = formats_[&entry];
  if (!format) format = std::make_shared<CencTrack>(describeEntry(track, entry));
  return format;
}

Contents metadataIn(ByteView movie) {
  const Bytes header =
      mp4::boxOf("moov", {copyOfBox(movie, "mvhd"), copyOfBox(movie, "udta"), copyOfBox(movie, "meta")});
  Source source(header);
  Input input;
  bestEffort([&] { input = source.demux("mov"); });
  if (!input) return {};
  Contents contents{.tags = Tags::of(input->metadata)};
  for (const AVChapter* chapter : std::span(input->chapters, input->nb_chapters))
    contents.chapters.push_back(
        {chapter->time_base, chapter->start, chapter->end, Tags::of(chapter->metadata)});
  for (const AVStream* stream : std::span(input->streams, input->nb_streams)) {
    const ByteView cover = bytesOf(stream->attached_pic);
    if (!cover.empty())
      contents.attachments.push_back({TrackInfo::of(*stream), {cover.begin(), cover.end()}});
  }
  return contents;
}

// The lengths of H.264's NAL units are in the clear, so they can be checked without the key.
const char* faultInSample(const CencTrack& format, ByteView sample, const Protection* protection) {
  bool isValid = !format.isH264();
  if (!isValid) bestEffort([&] { isValid = !nalUnitsIn(sample, format.lengthSize).empty(); });
  if (isValid && (protection == nullptr || !hasBlankCiphertext(sample, *protection))) return nullptr;
  return "a sample is blank or malformed";
}

}  // namespace pxc::media
