// H.265's headers, order and references, with no device, against what FFmpeg makes of the same streams.
#include <random>
#include <set>
#include <sstream>

#include "codec/loss_detector.h"
#include "tests/fuzz/parser_harness.h"
#include "tests/support/devices.h"
#include "tests/support/video/h265_clips.h"
#include "tests/support/video/h265_writer.h"
#include "tests/support/video/traces.h"

namespace pxc::test {
namespace {

const std::vector<NamedClip>& sharedH265Clips() {
  static const std::vector<NamedClip> kClips = h265Clips(10);
  return kClips;
}

// Returns the pictures by their samples' times.
std::vector<std::pair<int64_t, h265::SequencedPicture>> followH265(const reference::CodedClip& clip) {
  H265Follower follower(clip.config);
  std::vector<std::pair<int64_t, h265::SequencedPicture>> pictures;
  for (const reference::CodedSample& sample : clip.samples) {
    if (const auto picture = follower.next(sample.bytes)) pictures.emplace_back(sample.time, *picture);
  }
  return pictures;
}

void checkH265Header(const h265::SliceHeader& header, Trace& trace) {
  REQUIRE(header.status == h265::kHeaderRead);
  const h265::CodedShortTermSet& set = header.shortTermSet;
  trace.try_emplace("pic_output_flag", 1, 1);
  checkFields(trace, {{"nal_unit_type", header.nal_unit_type},
                      {"nuh_temporal_id_plus1", header.temporalId + 1},
                      {"slice_pic_parameter_set_id", header.slice_pic_parameter_set_id},
                      {"pic_output_flag", header.pic_output_flag},
                      {"slice_pic_order_cnt_lsb", header.slice_pic_order_cnt_lsb},
                      {"short_term_ref_pic_set_sps_flag", header.short_term_ref_pic_set_sps_flag},
                      {"short_term_ref_pic_set_idx", header.short_term_ref_pic_set_idx},
                      {"inter_ref_pic_set_prediction_flag", set.deltaRps != 0},
                      {"delta_rps_sign", set.deltaRps < 0},
                      {"abs_delta_rps_minus1", std::max(std::abs(set.deltaRps) - 1, 0)},
                      {"num_negative_pics", set.num_negative_pics},
                      {"num_positive_pics", set.num_positive_pics},
                      {"num_long_term_sps", header.num_long_term_sps},
                      {"num_long_term_pics", header.num_long_term_pics}});
  std::vector<int64_t> deltas = trace["delta_poc_s0_minus1"];
  std::ranges::copy(trace["delta_poc_s1_minus1"], std::back_inserter(deltas));
  CHECK(std::ranges::equal(
      deltas, std::span(set.delta_poc_minus1).first(set.num_negative_pics + set.num_positive_pics)));
}

// Returns the length of a slice's own st_ref_pic_set(), from the values that FFmpeg read in it.
uint32_t shortTermSetBitsIn(Trace& trace) {
  size_t bits = 0;
  for (const char* name : {"inter_ref_pic_set_prediction_flag", "delta_rps_sign", "used_by_curr_pic_flag",
                           "use_delta_flag", "used_by_curr_pic_s0_flag", "used_by_curr_pic_s1_flag"})
    bits += trace[name].size();
  for (const char* name : {"delta_idx_minus1", "abs_delta_rps_minus1", "num_negative_pics",
                           "num_positive_pics", "delta_poc_s0_minus1", "delta_poc_s1_minus1"}) {
    for (const int64_t value : trace[name]) bits += 2 * std::bit_width(static_cast<uint64_t>(value) + 1) - 1;
  }
  return static_cast<uint32_t>(bits);
}

// Returns the top row of a block's luma.
std::vector<uint32_t> topRowOf(const reference::Yuv& picture, uint32_t x) {
  const size_t step = 2 * picture.bytes.size() / (size_t{3} * picture.size.width * picture.size.height);
  std::vector<uint32_t> row;
  for (size_t at = step * x; row.size() < 16; at += step)
    row.push_back(step == 1 ? picture.bytes[at] : (picture.bytes[at] | picture.bytes[at + 1] << 8) >> 6);
  return row;
}

uint32_t slotInList(const h265::CurrentSets& sets, bool isSecondList, uint32_t refIdx) {
  std::vector<uint32_t> list = isSecondList ? sets.stCurrAfter : sets.stCurrBefore;
  std::ranges::copy(isSecondList ? sets.stCurrBefore : sets.stCurrAfter, std::back_inserter(list));
  std::ranges::copy(sets.ltCurr, std::back_inserter(list));
  return list.at(refIdx);
}

// Returns how many probes could be checked: FFmpeg gives no pixels of a picture that is not output.
int checkProbes(const SyntheticH265& stream) {
  std::map<int64_t, reference::Yuv> decoded;
  for (const reference::Yuv& picture : reference::decodeSamples(stream.clip)) decoded[picture.time] = picture;
  std::map<uint32_t, int64_t> timeInSlot;
  int count = 0;
  for (const auto& [time, picture] : followH265(stream.clip)) {
    if (picture.lacksReferences) continue;
    CHECK(!picture.followsLoss);
    for (const auto& [x, refIdx, isBiPredicted] : stream.probes.at(time)) {
      const int64_t first = timeInSlot.at(slotInList(picture.coded.current, false, refIdx));
      const int64_t second = timeInSlot.at(slotInList(picture.coded.current, isBiPredicted, refIdx));
      if (!decoded.contains(time) || !decoded.contains(first) || !decoded.contains(second)) continue;
      std::vector<uint32_t> mean = topRowOf(decoded[first], x);
      std::ranges::transform(mean, topRowOf(decoded[second], x), mean.begin(),
                             [](uint32_t a, uint32_t b) { return (a + b + 1) / 2; });
      CHECK(topRowOf(decoded[time], x) == mean);
      ++count;
    }
    timeInSlot[picture.coded.asReference.slot] = time;
  }
  return count;
}

}  // namespace

TEST_SUITE_BEGIN("codec/h265");

TEST_CASE("slice headers have the fields that FFmpeg traces, and only those go in the clear") {
  std::map<std::string, int> seen;
  std::set<uint32_t> types;
  for (const NamedClip& named : sharedH265Clips()) {
    INFO(named.name);
    std::vector<Trace> traces = tracesOf(named.clip);
    std::erase_if(traces, [](Trace& trace) {
      return trace["first_slice_segment_in_pic_flag"] != std::vector<int64_t>{1};
    });
    REQUIRE(traces.size() == named.clip.samples.size());
    h265::ParameterSets sets;
    const std::unique_ptr<StreamFollower> follower = h265::kCodec.createFollower();
    for (const Bytes& set : h265::parseConfig(named.clip.config).parameterSets)
      CHECK(sets.add(set) == follower->addParameterSet(set));
    for (size_t i = 0; i < traces.size(); ++i) {
      const std::vector<ByteView> nalUnits = nalUnitsIn(named.clip.samples[i].bytes, 4);
      const FollowedSample followed = follower->follow(nalUnits);
      h265::SampleHeaders headers(sets);
      for (size_t unit = 0; unit < nalUnits.size(); ++unit) {
        if (followed.clearSizes[unit]) headers.add(nalUnits[unit].first(*followed.clearSizes[unit]));
      }
      const h265::SliceHeader& header = headers.header().value();
      for (const auto& [name, values] : traces[i]) ++seen[name];
      types.insert(header.nal_unit_type);
      CHECK(header.shortTermSetBits == shortTermSetBitsIn(traces[i]));
      checkH265Header(header, traces[i]);
      const auto first = std::ranges::find_if(nalUnits, h265::isSlice);
      CHECK(followed.clearSizes[first - nalUnits.begin()] == header.size);
      CHECK(sets.readHeader(first->first(header.size - 1)).status == h265::kHeaderTruncated);
      CHECK(std::all_of(followed.clearSizes.begin() + (first - nalUnits.begin()) + 1,
                        followed.clearSizes.end(), [](auto size) { return size.value_or(2) == 2; }));
    }
  }
  for (const char* name : {"delta_idx_minus1", "short_term_ref_pic_set_idx", "lt_idx_sps", "poc_lsb_lt",
                           "delta_poc_msb_cycle_lt"})
    CHECK_MESSAGE(seen[name] >= 5, std::string(name));
  CHECK(std::ranges::includes(types, std::set<uint32_t>{0, 1, 2, 6, 8, 9, 16, 19, 20, 21}));
}

TEST_CASE("pictures have FFmpeg's order counts, and are output in its order") {
  for (const NamedClip& named : sharedH265Clips()) {
    INFO(named.name);
    std::vector<int64_t> wantedTimes;
    std::istringstream log(logOf([&] {
      for (const reference::Yuv& picture : reference::decodeSamples(named.clip))
        wantedTimes.push_back(picture.time);
    }));
    std::vector<int32_t> wantedCounts;
    constexpr std::string_view kPrefix = "Decoded frame with POC ";
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with(kPrefix)) wantedCounts.push_back(std::stoi(line.substr(kPrefix.size())));
    }

    std::vector<int32_t> counts;
    std::map<std::pair<int, int32_t>, int64_t> timesInOrder;
    int sequence = 0;
    int32_t offset = 0;
    for (const auto& [time, picture] : followH265(named.clip)) {
      const FollowedPicture followed = picture.followed();
      if (followed.resetsPicOrder) {
        ++sequence;
        // After an end of sequence, FFmpeg does not reset the most significant bits at a CRA picture.
        const std::vector<ByteView> nalUnits =
            nalUnitsIn(std::ranges::find(named.clip.samples, time, &reference::CodedSample::time)->bytes, 4);
        const bool isCra = h265::nalTypeOf(*std::ranges::find_if(nalUnits, h265::isSlice)) == h265::kNalCra;
        offset = isCra ? wantedCounts.at(counts.size()) - followed.picOrderCnt : 0;
        CHECK(offset % 16 == 0);
      }
      if (!picture.lacksReferences) counts.push_back(followed.picOrderCnt + offset);
      if (picture.isOutput) timesInOrder[{sequence, followed.picOrderCnt}] = time;
    }
    CHECK(counts == wantedCounts);
    CHECK(std::ranges::equal(timesInOrder, wantedTimes, {}, [](const auto& entry) { return entry.second; }));
  }
}

TEST_CASE("each entry of the reference lists is in the slot of the picture that FFmpeg predicts from") {
  int count = 0;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    INFO(seed);
    count += checkProbes(syntheticH265(seed));
  }
  CHECK(count > 1500);
}

TEST_CASE("decoding begins at an IRAP picture, without its RASL pictures") {
  reference::CodedClip clip = openGopH265Clip();
  clip.samples.erase(clip.samples.begin());
  std::set<int64_t> shown;
  for (const auto& [time, picture] : followH265(clip)) {
    CHECK(!picture.followsLoss);
    CHECK(picture.lacksReferences == (time < 8));
    if (picture.isOutput) shown.insert(time);
  }
  CHECK((shown.size() == 16 && *shown.begin() == 8));
}

TEST_CASE("a lost reference is reported once, and the nearest picture stands in for it") {
  for (const int references : {1, 3}) {
    reference::CodedClip clip =
        reference::encodeH265({144, 144}, 12, fmt::format("rd=1:bframes=0:scenecut=0:ref={}", references));
    clip.samples.erase(clip.samples.begin() + 6);
    const auto pictures = followH265(clip);
    REQUIRE(pictures.size() == 11);
    LossDetector detector(h265::kCodec, clip.config);
    for (const reference::CodedSample& sample : clip.samples)
      CHECK(detector.followsLoss(sample.bytes) == (sample.time == 7));
    CHECK(pictures[6].second.coded.current.stCurrBefore.at(0) == pictures[5].second.coded.asReference.slot);
    CHECK(pictures[6].second.coded.current.stCurrBefore.size() ==
          pictures[5].second.coded.current.stCurrBefore.size());
  }
}

TEST_CASE(
    "other layers and Dolby Vision's units are not given to the decoder, and two pictures in a sample are "
    "refused") {
  const reference::CodedClip clip = syntheticH265(0, 2).clip;
  const std::unique_ptr<StreamFollower> follower = h265::kCodec.createFollower();
  for (const Bytes& set : h265::parseConfig(clip.config).parameterSets) follower->addParameterSet(set);
  // These are a slice and an SPS of layer 1, a slice of layer 32, and types 62 and 63.
  const std::array others = {hex("2609ffff"), hex("4209ffff"), hex("2701ffff"), hex("7c01ffff"),
                             hex("7e01ffff")};
  std::vector<ByteView> nalUnits(others.begin(), others.end());
  std::ranges::copy(nalUnitsIn(clip.samples[0].bytes, 4), std::back_inserter(nalUnits));
  const FollowedSample sample = follower->follow(nalUnits);
  CHECK(sample.picture.value().isIdr);
  CHECK(std::ranges::count(sample.clearSizes, std::optional<uint32_t>()) == others.size());
  nalUnits.push_back(nalUnits[others.size()]);
  CHECK_THROWS_WITH(follower->follow(nalUnits), "its slices belong to different pictures");
}

TEST_CASE("a damaged stream gives an error, or references that a decoder can hold") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  int refused = 0;
  int followed = 0;
  for (const NamedClip& named : sharedH265Clips()) {
    for (int round = 0; round < 100; ++round) {
      reference::CodedClip clip = named.clip;
      // Only a sample's first bytes are changed, since its header is there.
      for (int left = 1 + round % 4; left > 0; --left) {
        Bytes& bytes = round % 2 == 0 ? clip.config : clip.samples[random() % clip.samples.size()].bytes;
        bytes[random() % std::min<size_t>(bytes.size(), round % 2 == 0 ? SIZE_MAX : 14)] ^=
            static_cast<uint8_t>(1 << random() % 8);
      }
      const pxc_status status = statusOf([&] { followH265(clip); });
      REQUIRE(isRefusal(status) != (status == PXC_OK));
      ++(status == PXC_OK ? followed : refused);
    }
  }
  CHECK((refused > 200 && followed > 200));
}

TEST_SUITE_END();

}  // namespace pxc::test
