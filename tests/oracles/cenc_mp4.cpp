#include "tests/oracles/cenc_mp4.h"

#include "media/mp4/boxes.h"

namespace pxc::reference {
namespace {

using mp4::boxOf;

constexpr uint32_t kTimescale = 25;
constexpr uint32_t kTrackId = 1;
constexpr uint32_t kIvSize = 8;
constexpr uint32_t kFixedOne = 0x10000;

Bytes words(std::initializer_list<uint32_t> values) {
  Bytes bytes;
  for (const uint32_t value : values) appendBigEndian(bytes, value, sizeof value);
  return bytes;
}

Bytes sampleEntryOf(const CodedClip& clip, Size size, ByteView keyId) {
  const Bytes protection =
      boxOf("sinf",
            {boxOf("frma", {viewOf("avc1")}), boxOf("schm", {words({0}), viewOf("cenc"), words({kFixedOne})}),
             boxOf("schi", {boxOf("tenc", {words({0, 0x100 | kIvSize}), keyId})})});
  Bytes fields = words({0, 1, 0, 0, 0, 0, size.width << 16 | size.height});
  fields.resize(mp4::kVisualEntryFieldsSize);
  return boxOf("encv", {fields, boxOf("avcC", {clip.config}), protection});
}

Bytes movieOf(const CodedClip& clip, Size size, ByteView keyId) {
  const Bytes matrix = words({kFixedOne, 0, 0, 0, kFixedOne, 0, 0, 0, 0x40000000});
  const Bytes table = boxOf(
      "stbl", {boxOf("stsd", {words({0, 1}), sampleEntryOf(clip, size, keyId)}), boxOf("stts", {Bytes(8)}),
               boxOf("stsc", {Bytes(8)}), boxOf("stsz", {Bytes(12)}), boxOf("stco", {Bytes(8)})});
  const Bytes media =
      boxOf("mdia", {boxOf("mdhd", {words({0, 0, 0, kTimescale, 0, 0})}),
                     boxOf("hdlr", {Bytes(8), viewOf("vide"), Bytes(13)}), boxOf("minf", {table})});
  const Bytes header = boxOf(
      "tkhd", {words({3, 0, 0, kTrackId}), Bytes(24), matrix, words({size.width << 16, size.height << 16})});
  return boxOf("moov", {boxOf("mvhd", {words({0, 0, 0, kTimescale, 0, kFixedOne}), Bytes(12), matrix,
                                       Bytes(24), words({kTrackId + 1})}),
                        boxOf("trak", {header, media}),
                        boxOf("mvex", {boxOf("trex", {words({0, kTrackId, 1, 1, 0, 0})})})});
}

Bytes subsamplesOf(const Protection& protection, size_t sampleSize) {
  std::vector<ByteRange> ranges = protection.protectedRanges;
  ranges.push_back({static_cast<uint32_t>(sampleSize), 0});
  Bytes entries;
  appendBigEndian(entries, ranges.size(), 2);
  uint32_t end = 0;
  for (const auto [offset, size] : ranges) {
    appendBigEndian(entries, offset - end, 2);
    appendBigEndian(entries, size, 4);
    end = offset + size;
  }
  return entries;
}

Bytes fragmentOf(const CodedClip& clip, uint32_t number, uint32_t clearSize, ByteView key) {
  constexpr uint32_t kNotSync = 0x10000;
  const auto count = static_cast<uint32_t>(clip.samples.size());
  Bytes runs;
  Bytes auxiliary;
  Bytes data;
  for (uint32_t i = 0; i < count; ++i) {
    Bytes sample = clip.samples[i].bytes;
    Protection protection{Scheme::Cenc, {}, {}, {}, protectedRangesOf(sample, clearSize)};
    const Bytes iv = words({number, i});
    std::ranges::copy(iv, protection.iv.begin());
    encryptSample(sample, protection, key);
    append(runs, words({static_cast<uint32_t>(sample.size()), i == 0 ? 0 : kNotSync,
                        static_cast<uint32_t>(clip.samples[i].time - i)}));
    append(auxiliary, iv);
    append(auxiliary, subsamplesOf(protection, sample.size()));
    append(data, sample);
  }
  // The run has a data offset from the fragment's start, and each sample's size, flags and signed composition
  // offset.
  const auto headerFor = [&](size_t dataOffset) {
    return boxOf(
        "moof",
        {boxOf("mfhd", {words({0, number + 1})}),
         boxOf("traf",
               {boxOf("tfhd", {words({0x20000, kTrackId})}), boxOf("tfdt", {words({0, number * count})}),
                boxOf("trun", {words({0x01000e01, count, static_cast<uint32_t>(dataOffset)}), runs}),
                boxOf("senc", {words({2, count}), auxiliary})})});
  };
  Bytes fragment = headerFor(headerFor(0).size() + 8);
  append(fragment, boxOf("mdat", {data}));
  return fragment;
}

}  // namespace

CencMp4::CencMp4(const CodedClip& clip, Size size, uint32_t repeats, uint32_t clearSize)
    : file(boxOf("ftyp", {viewOf("iso6"), Bytes(4), viewOf("iso6")})) {
  const Bytes key = randomBytes(16, 1);
  const Bytes keyId = randomBytes(16, 2);
  keyFile = fmt::format("{}:{}\n", toHex(keyId), toHex(key));
  append(file, movieOf(clip, size, keyId));
  for (uint32_t i = 0; i < repeats; ++i) append(file, fragmentOf(clip, i, clearSize, key));
}

}  // namespace pxc::reference
