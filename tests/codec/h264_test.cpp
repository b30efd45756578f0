// The header parser and the reference logic, with no device, against what FFmpeg reports of the same streams.
#include <random>
#include <set>
#include <sstream>

#include "codec/h264/nal_units.h"
#include "codec/nal_writer.h"
#include "tests/fuzz/parser_harness.h"
#include "tests/support/devices.h"
#include "tests/support/video/clips.h"
#include "tests/support/video/traces.h"

namespace pxc::test {
namespace {

using namespace h264;

void checkSps(const Sps& sps, Trace& trace) {
  checkFields(trace, {{"profile_idc", static_cast<int>(sps.profile_idc)},
                      {"level_idc", sps.level_idc},
                      {"seq_parameter_set_id", sps.seq_parameter_set_id},
                      {"log2_max_frame_num_minus4", sps.log2MaxFrameNum - 4},
                      {"pic_order_cnt_type", sps.pic_order_cnt_type},
                      {"log2_max_pic_order_cnt_lsb_minus4", sps.log2MaxPicOrderCntLsb - 4},
                      {"offset_for_non_ref_pic", sps.offset_for_non_ref_pic},
                      {"offset_for_top_to_bottom_field", sps.offset_for_top_to_bottom_field},
                      {"max_num_ref_frames", sps.max_num_ref_frames},
                      {"pic_width_in_mbs_minus1", sps.sizeInMbs.width - 1},
                      {"frame_crop_left_offset", sps.cropOrigin.x / 2},
                      {"frame_crop_top_offset", sps.cropOrigin.y / 2}});
  CHECK(std::ranges::equal(sps.offset_for_ref_frame, trace["offset_for_ref_frame"]));
  if (trace.contains("max_num_reorder_frames"))
    checkFields(trace, {{"max_num_reorder_frames", sps.max_num_reorder_frames}});
  CHECK((sps.pixelAspect == Size{4, 3}) == (trace["aspect_ratio_idc"] == std::vector<int64_t>{14}));
  CHECK((sps.format().statedColour() == Colour::Bt709) ==
        (trace["matrix_coefficients"] == std::vector<int64_t>{1}));
}

void checkScaling(const ScalingLists& scaling, Trace& trace) {
  auto delta = trace["delta_scale"].begin();
  for (size_t list = 0; list < trace["pic_scaling_list_present_flag"].size(); ++list) {
    REQUIRE((scaling.present >> list & 1) == trace["pic_scaling_list_present_flag"][list]);
    int64_t value = 8;
    for (size_t i = 0; (scaling.present >> list & 1) != 0 && i < (list < 6 ? 16 : 64); ++i) {
      value = (value + *delta++) & 255;
      if (i == 0) CHECK((scaling.useDefault >> list & 1) == (value == 0 ? 1 : 0));
      if (value == 0) break;
      CHECK(scaling.lists[list][i] == value);
    }
  }
}

void checkPps(const Pps& pps, Trace& trace) {
  checkFields(trace, {{"pic_parameter_set_id", pps.pic_parameter_set_id},
                      {"entropy_coding_mode_flag", pps.entropy_coding_mode_flag},
                      {"num_ref_idx_l0_default_active_minus1", pps.numRefIdxDefaultActive[0] - 1},
                      {"weighted_pred_flag", pps.weighted_pred_flag},
                      {"weighted_bipred_idc", pps.weighted_bipred_idc},
                      {"pic_init_qp_minus26", pps.pic_init_qp_minus26},
                      {"chroma_qp_index_offset", pps.chroma_qp_index_offset},
                      {"deblocking_filter_control_present_flag", pps.deblocking_filter_control_present_flag},
                      {"transform_8x8_mode_flag", pps.transform_8x8_mode_flag},
                      {"pic_scaling_matrix_present_flag", pps.scaling.has_value()}});
  if (pps.scaling) checkScaling(*pps.scaling, trace);
}

void checkHeader(const SliceHeader& header, Trace& trace) {
  REQUIRE(header.status == kHeaderRead);
  trace["slice_type"][0] %= 5;
  checkFields(trace, {{"first_mb_in_slice", header.first_mb_in_slice},
                      {"slice_type", header.sliceType},
                      {"pic_parameter_set_id", header.pic_parameter_set_id},
                      {"frame_num", header.frame_num},
                      {"idr_pic_id", header.idr_pic_id},
                      {"pic_order_cnt_lsb", header.pic_order_cnt_lsb},
                      {"delta_pic_order_cnt", header.delta_pic_order_cnt0},
                      {"long_term_reference_flag", header.long_term_reference_flag}});
  std::vector<int64_t> operations;
  std::vector<int64_t> distances;
  for (const Mmco& mmco : mmcosOf(header)) {
    operations.push_back(mmco.memory_management_control_operation);
    if (mmco.differenceOfPicNums > 0) distances.push_back(mmco.differenceOfPicNums - 1);
  }
  if (!operations.empty()) operations.push_back(0);
  CHECK(operations == trace["memory_management_control_operation"]);
  CHECK(distances == trace["difference_of_pic_nums_minus1"]);
}

// Each reference's picture order count, by whether it is long-term and by its number.
using Marking = std::map<std::pair<bool, uint32_t>, int64_t>;

// Parses the reference marking that FFmpeg logs after each reference picture.
std::optional<Marking> markingAfter(AVCodecContext& decoder, const reference::CodedSample& sample) {
  const std::string log = logOf([&] {
    REQUIRE(avcodec_send_packet(&decoder, media::packetOf(sample.bytes).get()) == 0);
    while (avcodec_receive_frame(&decoder, media::makeFrame().get()) == 0) {
    }
  });
  const size_t start = log.rfind("short term list:");
  if (start == std::string::npos) return std::nullopt;
  std::istringstream lines(log.substr(start));
  Marking marking;
  bool isLongTerm = false;
  for (std::string line; std::getline(lines, line);) {
    isLongTerm = isLongTerm || line == "long term list:";
    if (line.find(" fn:") == std::string::npos) continue;
    const auto valueOf = [&](const char* label) {
      return std::stoi(line.substr(line.find(label) + std::strlen(label)));
    };
    marking[{isLongTerm, isLongTerm ? std::stoi(line) : valueOf(" fn:")}] = valueOf(" poc:");
  }
  return marking;
}

std::vector<SequencedPicture> sequenceOf(const reference::CodedClip& clip, size_t first = 0) {
  H264Follower follower(clip.config);
  std::vector<SequencedPicture> pictures;
  for (const reference::CodedSample& sample : std::span(clip.samples).subspan(first)) {
    if (const auto picture = follower.next(sample.bytes)) pictures.push_back(*picture);
  }
  return pictures;
}

// FFmpeg's order counts start at 65,536 with pic_order_cnt_type 0, and are not reset by MMCO 5.
void checkReferences(const std::vector<Reference>& references, const Marking& wanted, bool countsFromIdr,
                     int64_t orderOffset) {
  REQUIRE(references.size() == wanted.size());
  for (const Reference& reference : references) {
    const auto found = wanted.find({reference.isLongTerm, reference.number});
    REQUIRE(found != wanted.end());
    if (countsFromIdr && reference.exists)
      CHECK(picOrderCntOf(reference.fieldOrderCnts) + orderOffset == found->second);
  }
}

}  // namespace

TEST_SUITE_BEGIN("codec/h264");

TEST_CASE("parameter sets and slice headers have the fields that FFmpeg traces") {
  std::set<uint32_t> operations;
  for (const NamedClip& named : testClips(24)) {
    INFO(named.name);
    std::vector<Trace> traces = tracesOf(named.clip);
    const std::vector<Bytes> nalUnits = allNalUnitsOf(named.clip);
    REQUIRE(nalUnits.size() == traces.size());
    ParameterSets sets;
    for (size_t i = 0; i < nalUnits.size(); ++i) {
      if (isParameterSet(nalUnits[i])) sets.add(nalUnits[i]);
      if (nalTypeOf(nalUnits[i]) == kNalSps) checkSps(parseSps(nalUnits[i]), traces[i]);
      if (nalTypeOf(nalUnits[i]) == kNalPps) checkPps(parsePps(nalUnits[i]), traces[i]);
      if (!isSlice(nalUnits[i])) continue;
      const SliceHeader header = sets.readHeader(nalUnits[i]);
      checkHeader(header, traces[i]);
      for (const Mmco& mmco : mmcosOf(header)) operations.insert(mmco.memory_management_control_operation);
      CHECK(sets.readHeader(ByteView(nalUnits[i]).first(header.size)).status == kHeaderRead);
      CHECK(sets.readHeader(ByteView(nalUnits[i]).first(header.size - 1)).status == kHeaderTruncated);
    }
  }
  CHECK(operations == std::set<uint32_t>{1, 2, 3, 4, 5, 6});
}

TEST_CASE("each picture has the references that FFmpeg keeps") {
  for (const NamedClip& named : testClips(120)) {
    INFO(named.name);
    const std::vector<SequencedPicture> pictures = sequenceOf(named.clip);
    REQUIRE(pictures.size() == named.clip.samples.size());
    const media::Codec decoder = reference::openDecoder(h264::kCodec, named.clip.config,
                                                        [](auto& context) { context.debug = FF_DEBUG_MMCO; });
    bool countsFromIdr = false;
    for (size_t i = 0; i + 1 < pictures.size(); ++i) {
      INFO("picture ", i);
      const CodedPicture& coded = pictures[i].coded;
      if (pictures[i].resetsPicOrder) countsFromIdr = coded.isIdr;
      const std::optional<Marking> wanted = markingAfter(*decoder, named.clip.samples[i]);
      const CodedPicture& next = pictures[i + 1].coded;
      const bool hasGap = next.frame_num != ((pictures[i].resetsPicOrder ? 0 : coded.frame_num) + 1) %
                                                (1U << coded.sps->log2MaxFrameNum);
      if (coded.isReference && !next.isIdr && !hasGap)
        checkReferences(next.references, wanted.value(), countsFromIdr,
                        coded.sps->pic_order_cnt_type == 0 ? 65536 : 0);
    }
  }
}

TEST_CASE("pictures are output in FFmpeg's order") {
  for (const NamedClip& named : testClips(120)) {
    INFO(named.name);
    const std::vector<SequencedPicture> pictures = sequenceOf(named.clip);
    std::map<std::pair<int, int32_t>, int64_t> timesByPicOrderCnt;
    int period = 0;
    for (size_t i = 0; i < pictures.size(); ++i)
      timesByPicOrderCnt[{period += pictures[i].resetsPicOrder ? 1 : 0, pictures[i].picOrderCnt()}] =
          named.clip.samples[i].time;
    CHECK(std::ranges::equal(
        timesByPicOrderCnt, reference::decodeSamples(named.clip), {},
        [](const auto& entry) { return entry.second; }, &reference::Yuv::time));
  }
}

TEST_CASE("picture order counts restart after MMCO 5") {
  const Sps sps{.log2MaxFrameNum = 4};
  PicOrderCounter counter;
  const auto countsOf = [&](SliceHeader header) {
    header.isReference = 1;
    return counter.next(sps, header);
  };
  CHECK(countsOf({.isIdr = 1}) == FieldOrderCnts{0, 0});
  CHECK(countsOf({.pic_order_cnt_lsb = 8}) == FieldOrderCnts{8, 8});
  CHECK(countsOf({.pic_order_cnt_lsb = 0}) == FieldOrderCnts{16, 16});
  CHECK(countsOf({.pic_order_cnt_lsb = 7,
                  .delta_pic_order_cnt_bottom = -1,
                  .mmcoCount = 1,
                  .mmcos = {{kMmcoReset}}}) == FieldOrderCnts{23, 22});
  CHECK(countsOf({.pic_order_cnt_lsb = 9}) == FieldOrderCnts{9, 9});
}

TEST_CASE("decoding begins at an intra picture, and pictures that refer to earlier ones are marked") {
  const reference::CodedClip clip =
      reference::encodeH264({130, 70}, 24, "open-gop=1:keyint=14:bframes=4:b-adapt=0");
  const std::vector<SequencedPicture> pictures = sequenceOf(clip, 1);
  const std::span samples = std::span(clip.samples).last(pictures.size());
  REQUIRE((samples[0].time == 14 && !pictures[0].coded.isIdr && pictures[1].lacksReferences));
  for (size_t i = 0; i < pictures.size(); ++i) CHECK(pictures[i].lacksReferences == (samples[i].time < 14));
}

TEST_CASE("a lost reference picture is noticed once, and has a stand-in") {
  reference::CodedClip clip = reference::encodeH264({130, 70}, 12, "bframes=0:ref=2");
  CHECK(std::ranges::none_of(sequenceOf(clip), &SequencedPicture::followsLoss));
  clip.samples.erase(clip.samples.begin() + 4);
  const std::vector<SequencedPicture> pictures = sequenceOf(clip);
  REQUIRE(pictures.size() == 11);
  for (size_t i = 0; i < pictures.size(); ++i) CHECK(pictures[i].followsLoss == (i == 4));
  const Reference& standIn = pictures[4].coded.references.back();
  CHECK((standIn.isLost && !standIn.exists && standIn.number == 4));
}

TEST_CASE("each feature that Vulkan's decoders lack is refused by name") {
  const auto refusalOf = [](NalWriter nalUnit) {
    std::string message;
    try {
      ParameterSets().add(nalUnit.bits(32, UINT32_MAX).finish());
    } catch (const Error& error) {
      message = fmt::format("{} {}", static_cast<int>(error.status()), error.what());
    }
    return message.substr(0, message.find(','));
  };
  const auto sps = [](uint32_t profile) {
    return NalWriter(kNalSps, true).bits(24, profile << 16 | 30).ue(0);
  };
  const auto upToSize = [&] { return sps(77).ue(0).ue(2).ue(1).flag(false); };
  CHECK(refusalOf(sps(88)) == "21 the video has the Extended profile");
  CHECK(refusalOf(sps(100).ue(0)) == "21 the video is monochrome");
  CHECK(refusalOf(sps(122).ue(2)) == "21 the video is 4:2:2");
  CHECK(refusalOf(sps(110).ue(1).ue(2).ue(2)) == "21 the video has 10 bits a sample");
  CHECK(refusalOf(upToSize().ue(3).ue(3).flag(false)) == "21 the video is interlaced");
  CHECK(refusalOf(upToSize().ue(512).ue(3)) == "7 the picture is 8208x64");
  CHECK(refusalOf(upToSize().ue(3).ue(3).bits(3, 7).ue(16).ue(16)) ==
        "60 an H.264 parameter set is malformed");
  CHECK(refusalOf(NalWriter(kNalPps, true).ue(0).ue(0).bits(2, 0).ue(1)) == "21 the video has slice groups");
}

TEST_CASE("a parameter set after a picture's slices may repeat theirs, but not replace it") {
  const reference::CodedClip clip = reference::encodeH264({130, 70}, 3, "bframes=0");
  const DecoderConfig config = parseConfig(clip.config);
  const auto followedBy = [&](ByteView nalUnit) {
    reference::CodedClip longer = clip;
    appendNalUnit(longer.samples[0].bytes, nalUnit, config.lengthSize);
    return sequenceOf(longer).size();
  };
  for (const Bytes& nalUnit : config.parameterSets) CHECK(followedBy(nalUnit) == 3);

  // The PPS's other fields are zero, except deblocking_filter_control_present_flag.
  const auto ppsOfMissingSps = [](uint32_t id) {
    return NalWriter(kNalPps, true).ue(id).ue(9).bits(14, 0b00111000111100).finish();
  };
  CHECK(followedBy(ppsOfMissingSps(1)) == 3);
  const char* const refusal = "its parameter sets change after its first slice";
  CHECK_THROWS_WITH(followedBy(ppsOfMissingSps(0)), refusal);
  const Bytes smallerSps =
      parseConfig(reference::encodeH264({64, 64}, 1, "bframes=0").config).parameterSets[0];
  CHECK_THROWS_WITH(followedBy(smallerSps), refusal);
}

TEST_CASE("a damaged stream gives an error, or references that a decoder can hold") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  int refused = 0;
  int followed = 0;
  for (const NamedClip& named : testClips(12)) {
    for (int round = 0; round < 150; ++round) {
      reference::CodedClip clip = named.clip;
      // Only the first bytes are changed, since the headers are there.
      for (int left = 1 + round % 4; left > 0; --left) {
        Bytes& bytes = round % 3 == 0 ? clip.config : clip.samples[random() % clip.samples.size()].bytes;
        bytes[random() % std::min<size_t>(bytes.size(), 24)] ^= static_cast<uint8_t>(1 << random() % 8);
      }
      const pxc_status status = statusOf([&] { sequenceOf(clip); });
      REQUIRE(isRefusal(status) != (status == PXC_OK));
      ++(status == PXC_OK ? followed : refused);
    }
  }
  CHECK((refused > 300 && followed > 300));
}

TEST_SUITE_END();

}  // namespace pxc::test
