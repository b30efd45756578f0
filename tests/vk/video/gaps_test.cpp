// The pictures that take the place of missing references, against FFmpeg.
#include <map>

#include "codec/h264/nal_units.h"
#include "codec/h264/sequencer.h"
#include "codec/nal_writer.h"
#include "tests/support/video/synthetic_stream.h"
#include "tests/support/video/video_device.h"
#include "tests/vk/video/clip_decoding.h"
#include "tests/vk/video/losses.h"
#include "vk/video/h264/gaps.h"

namespace pxc::test {
namespace {

using reference::CodedClip;

// The times of the inserted gap pictures start here.
constexpr int64_t kFirstCopy = 1000000;

// Writes only the fields that a gap picture's PPS sets.
Bytes nalUnitOf(const h264::Pps& pps) {
  NalWriter nalUnit(h264::kNalPps, true);
  nalUnit.ue(pps.pic_parameter_set_id)
      .ue(pps.seq_parameter_set_id)
      .flag(pps.entropy_coding_mode_flag)
      .flag(pps.bottom_field_pic_order_in_frame_present_flag)
      .ue(0);
  nalUnit.ue(pps.numRefIdxDefaultActive[0] - 1)
      .ue(pps.numRefIdxDefaultActive[1] - 1)
      .flag(pps.weighted_pred_flag)
      .bits(2, 0);
  nalUnit.se(0).se(0).se(0);
  return nalUnit.flag(pps.deblocking_filter_control_present_flag)
      .flag(false)
      .flag(pps.redundant_pic_cnt_present_flag)
      .finish();
}

Bytes sampleOf(const vk::GapPicture& copy) {
  Bytes sample;
  appendNalUnit(sample, nalUnitOf(*copy.coded.pps), 4);
  appendNalUnit(sample, ByteView(copy.slice).subspan(kStartCode.size()), 4);
  return sample;
}

// A clip with its gaps filled as they are for a video decoder.
struct FilledClip {
  explicit FilledClip(const CodedClip& gapped) : clip{gapped.config} {
    h264::ParameterSets sets;
    for (const Bytes& nalUnit : h264::parseConfig(gapped.config).parameterSets) sets.add(nalUnit);
    h264::Sequencer sequencer;
    vk::GapFiller filler;
    int64_t latest = 0;
    for (const auto& [bytes, time] : gapped.samples) {
      h264::SampleHeaders headers(sets);
      for (const ByteView nalUnit : nalUnitsIn(bytes, 4)) headers.add(nalUnit);
      const h264::CodedPicture picture = sequencer.next(headers).value().coded;
      for (const vk::GapPicture& copy : filler.picturesBefore(picture)) {
        clip.samples.push_back({sampleOf(copy), kFirstCopy + std::ssize(sources)});
        sources[clip.samples.back().time] = latest;
      }
      clip.samples.push_back({{}, time});
      appendNalUnit(clip.samples.back().bytes, picture.pps->nalUnit, 4);
      append(clip.samples.back().bytes, bytes);
      if (picture.isReference) latest = time;
    }
  }

  CodedClip clip;
  std::map<int64_t, int64_t> sources;  // from each copy's time to that of the picture it must equal
};

std::map<int64_t, Bytes> byTime(const std::vector<reference::Yuv>& pictures) {
  std::map<int64_t, Bytes> timed;
  for (const reference::Yuv& picture : pictures) timed[picture.time] = picture.bytes;
  return timed;
}

void checkEqual(const std::vector<reference::Yuv>& found, const std::map<int64_t, Bytes>& wanted) {
  std::string wrongTimes;
  for (const auto& [size, bytes, time] : found) {
    if (!wanted.contains(time) || wanted.at(time) != bytes) wrongTimes += fmt::format(" {}", time);
  }
  CHECK(found.size() == wanted.size());
  CHECK(wrongTimes == "");
}

h264::CodedPicture firstPictureOf(const CodedClip& clip) {
  h264::ParameterSets sets;
  for (const Bytes& nalUnit : h264::parseConfig(clip.config).parameterSets) sets.add(nalUnit);
  h264::SampleHeaders headers(sets);
  for (const ByteView nalUnit : nalUnitsIn(clip.samples.at(0).bytes, 4)) headers.add(nalUnit);
  return h264::Sequencer().next(headers).value().coded;
}

}  // namespace

TEST_SUITE_BEGIN("vk/video/gaps");

TEST_CASE("each gap picture is a copy of the latest reference, and the rest are as FFmpeg conceals them") {
  std::vector<NamedClip> clips = clipsWithLosses();
  // These have gaps, with pic_order_cnt_type 1 and 2.
  for (const uint32_t seed : {7, 11, 19, 23})
    clips.push_back({fmt::format("synthetic stream {}", seed), syntheticStream(seed)});
  for (const NamedClip& named : clips) {
    INFO(named.name);
    const CodedClip& gapped = named.clip;
    const FilledClip filled(gapped);
    REQUIRE(!filled.sources.empty());
    std::map<int64_t, Bytes> wanted = byTime(reference::decodeSamples(gapped));
    for (const auto& [copy, source] : filled.sources) wanted[copy] = wanted.at(source);
    checkEqual(reference::decodeSamples(filled.clip), wanted);
  }
}

TEST_CASE("a long-term reference is copied too, with pic_order_cnt_type 0") {
  CodedClip clip = reference::encodeH264({130, 70}, 1, "bframes=2:ref=2");
  h264::CodedPicture picture = firstPictureOf(clip);
  REQUIRE(picture.sps->pic_order_cnt_type == 0);
  vk::GapFiller filler;
  filler.picturesBefore(picture);

  // The second picture is grey, and makes itself long-term, with index 1.
  picture.references = {picture.asReference};
  picture.asReference = {.slot = 1, .number = 1, .fieldOrderCnts = {2, 2}, .isLongTerm = true};
  filler.picturesBefore(picture);
  picture.references = {picture.asReference,
                        {.slot = 0, .number = 2, .fieldOrderCnts = {4, 4}, .exists = false}};
  picture.asReference = {.slot = 2};
  const vk::GapPicture copy = filler.picturesBefore(picture).at(0);
  const h264::Sps& sps = *picture.sps;
  NalWriter slice(h264::kNalSlice, true);
  slice.ue(0).ue(h264::kSliceI).ue(0).bits(sps.log2MaxFrameNum, 1).bits(sps.log2MaxPicOrderCntLsb, 2);
  slice.flag(true).ue(4).ue(2).ue(6).ue(1).ue(0).se(0).ue(1);
  for (uint32_t i = 0; i < sps.sizeInMbs.width * sps.sizeInMbs.height; ++i) slice.bits(8, 0x27);
  Bytes longTerm;
  appendNalUnit(longTerm, nalUnitOf(*copy.coded.pps), 4);
  appendNalUnit(longTerm, slice.finish(), 4);
  clip.samples.insert(clip.samples.end(), {{longTerm, 1}, {sampleOf(copy), 2}});

  const std::vector<reference::Yuv> pictures = reference::decodeSamples(clip);
  REQUIRE(pictures.size() == 3);
  CHECK((pictures[2].bytes == pictures[1].bytes && pictures[2].bytes != pictures[0].bytes));
}

TEST_CASE("with nothing to copy, a gap picture is grey") {
  CodedClip clip = reference::encodeH264({130, 70}, 1, "bframes=2");
  h264::CodedPicture picture = firstPictureOf(clip);
  picture.references = {{.slot = 1, .number = 1, .fieldOrderCnts = {2, 2}, .exists = false}};
  clip.samples.push_back({sampleOf(vk::GapFiller().picturesBefore(picture).at(0)), 1});
  const Bytes planes = reference::decodeSamples(clip).at(1).bytes;
  CHECK((planes == Bytes(130 * 70 * 3 / 2, 128)));
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(VideoDevice, "the decoder conceals lost references bit for bit as FFmpeg does" *
                                   doctest::test_suite("vk/video/gaps:losses")) {
  for (const NamedClip& named : clipsWithLosses()) {
    INFO(named.name);
    const CodedClip& clip = named.clip;
    checkEqual(decodeClip(videoEngine.get(), backend(), *openDecoder(), clip),
               byTime(reference::decodeSamples(clip)));
  }
}

// NVIDIA's decoder fails with this memory, and must not give wrong pictures silently.
TEST_CASE_FIXTURE(VideoDevice,
                  "the second choice of memory gives the right pictures, or says what is lacking" *
                      doctest::test_suite("vk/video/gaps:other-memory")) {
  const CodedClip clip = reference::encodeH264({130, 70}, 10, "keyint=250");
  try {
    const std::vector<reference::Yuv> found = decodeClip(videoEngine.get(), backend(), *openDecoder(), clip);
    checkEqual(found, byTime(reference::decodeSamples(clip)));
  } catch (const Error& error) {
    MESSAGE(std::string(error.what()));
    CHECK(std::string_view(error.what()).ends_with("turn on Resizable BAR"));
  }
}

}  // namespace pxc::test
