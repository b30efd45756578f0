// H.265's parameter sets, records and SEI, against what x265 was asked for and what FFmpeg writes.
#include "codec/h265/parameter_sets.h"
#include "codec/sei.h"
#include "tests/support/sandbox.h"
#include "tests/support/video/h265_clips.h"
#include "tests/support/video/h265_writer.h"

namespace pxc::test {
namespace {

h265::Sps h265SpsOf(const reference::CodedClip& clip) {
  return h265::parseSps(h265::parseConfig(clip.config).parameterSets.at(1));
}

// Returns the start of the message.
std::string h265RefusalOf(ByteView sps, pxc_status status = PXC_ERROR_UNSUPPORTED) {
  try {
    h265::parseSps(sps);
  } catch (const Error& error) {
    CHECK(error.status() == status);
    const std::string message = error.what();
    return message.substr(0, message.find(','));
  }
  return "no error";
}

NalWriter h265SpsStart(uint32_t profile, uint32_t chroma, uint32_t lumaBits, uint32_t chromaBits,
                       uint32_t width = 64) {
  NalWriter sps = h265NalUnit(h265::kNalSps).bits(8, 1);
  writeProfileTierLevel(sps, profile, 0);
  return sps.ue(0).ue(chroma).ue(width).ue(64).flag(false).ue(lumaBits - 8).ue(chromaBits - 8);
}

std::vector<uint32_t> rasterOf(ByteView diagonals, uint32_t side) {
  std::vector<uint32_t> raster(size_t{side} * side);
  auto next = diagonals.begin();
  for (uint32_t diagonal = 0; diagonal < 2 * side; ++diagonal) {
    for (uint32_t x = 0; x <= diagonal; ++x) {
      if (x < side && diagonal - x < side) raster[(diagonal - x) * side + x] = *next++;
    }
  }
  return raster;
}

// Writes the lists in raster order, as x265 reads them.
std::string scalingListFileOf(const h265::ScalingLists& scaling) {
  std::string text;
  for (uint32_t sizeId = 0; sizeId < 4; ++sizeId) {
    const uint32_t planes = sizeId == 3 ? 1 : 3;
    for (uint32_t matrixId = 0; matrixId < 2 * planes; ++matrixId) {
      const std::string name =
          fmt::format("{0}{1}X{1}_{2}", matrixId < planes ? "INTRA" : "INTER", 4 << sizeId,
                      std::array{"LUMA", "CHROMAU", "CHROMAV"}.at(matrixId % planes));
      text += name + " =\n";
      for (const uint32_t value : rasterOf(scaling.lists[sizeId][matrixId], sizeId == 0 ? 4 : 8))
        text += std::to_string(value) + ",";
      text += "\n";
      if (sizeId > 1) text += fmt::format("{}_DC =\n{},\n", name, scaling.dc[sizeId][matrixId]);
    }
  }
  return text;
}

}  // namespace

TEST_SUITE_BEGIN("codec/h265_sets");

TEST_CASE("the format has the size, the depth and the tags that the encoder was given") {
  const PictureFormat format =
      h265SpsOf(reference::encodeH265({154, 146}, 1,
                                      "sar=59\\:54:colorprim=bt2020:transfer=arib-std-b67:colormatrix="
                                      "bt2020nc:range=full:chromaloc=2",
                                      kP010))
          .format;
  CHECK((format.codedSize == Size{160, 152} && format.croppedSize == Size{154, 146} &&
         format.sampling == kP010));
  CHECK((format.pixelAspect == Size{59, 54} && format.chromaLocation == 2));
  CHECK((format.colour.primaries == 9 && format.colour.transfer == 18 && format.colour.matrix == 9 &&
         format.colour.range == ColourTags::Range::Full));
  const std::unique_ptr<StreamFollower> follower = h264::kCodec.createFollower();
  follower->addParameterSet(
      h264::kCodec.parseConfig(reference::encodeH264({64, 64}, 1, "chromaloc=1").config).parameterSets.at(0));
  CHECK(follower->firstFormat().value().chromaLocation == 1);
}

TEST_CASE("what no GPU decoder is given is refused by name") {
  CHECK(h265RefusalOf(h265SpsStart(4, 0, 8, 8).finish()) == "the video is monochrome");
  CHECK(h265RefusalOf(h265SpsStart(4, 2, 10, 10).finish()) == "the video is 4:2:2");
  CHECK(h265RefusalOf(h265SpsStart(4, 3, 8, 8).finish()) == "the video is 4:4:4");
  CHECK(h265RefusalOf(h265SpsStart(4, 1, 12, 12).finish()) == "the video has 12 bits a sample");
  CHECK(h265RefusalOf(h265SpsStart(2, 1, 8, 10).finish()) ==
        "the video has unequal bit depths for luma and chroma");
  CHECK(h265RefusalOf(h265SpsStart(4, 1, 8, 8).finish()) ==
        "the video has a profile of the range extensions");
  CHECK(h265RefusalOf(h265SpsStart(9, 1, 8, 8).finish()) ==
        "the video has a profile of the screen content coding extensions");
  CHECK(h265RefusalOf(h265SpsStart(1, 1, 8, 8, 8200).finish(), PXC_ERROR_LIMIT) == "the picture is 8200x64");
  CHECK_THROWS_WITH(reference::encodeH265({144, 144}, 1, "interlace=tff"),
                    doctest::Contains("the video is interlaced"));
}

TEST_CASE("every cut of a parameter set or of a record is malformed") {
  const Bytes record = syntheticH265(7, 9).clip.config;
  for (size_t size = 4; size < record.size(); ++size)
    CHECK(statusOf([&] { h265::parseConfig(ByteView(record).first(size)); }) == PXC_ERROR_FORMAT);
  const std::vector<Bytes> sets = h265::parseConfig(record).parameterSets;
  for (const ByteView set : {sets.at(1), sets.at(2)}) {
    for (size_t size = 1; size + 1 < set.size(); ++size)
      CHECK(statusOf([&] { h265::ParameterSets().add(set.first(size)); }) == PXC_ERROR_FORMAT);
  }
}

TEST_CASE_FIXTURE(Sandbox, "scaling lists are in diagonal order, and the defaults are x265's") {
  const auto encodeWith = [&](const h265::ScalingLists& scaling) {
    write("lists", viewOf(scalingListFileOf(scaling)));
    return reference::encodeH265({144, 144}, 3, "qp=10:scaling-list=" + std::string(path("lists")));
  };
  const reference::CodedClip implicit = reference::encodeH265({144, 144}, 3, "qp=10:scaling-list=default");
  h265::ScalingLists scaling = h265SpsOf(implicit).scaling.value();
  CHECK(std::ranges::equal(encodeWith(scaling).samples, implicit.samples, {}, &reference::CodedSample::bytes,
                           &reference::CodedSample::bytes));

  // Some lists keep their defaults, and some repeat an earlier one, so that x265 predicts them.
  for (uint32_t sizeId = 0; sizeId < 4; ++sizeId) {
    for (const uint32_t matrixId : {1, 3, 4}) {
      const Bytes values = randomBytes(65, 10 * sizeId + matrixId % 3);
      std::ranges::transform(ByteView(values).first(64), scaling.lists[sizeId][matrixId].begin(),
                             [](uint8_t value) { return 1 + value % 200; });
      scaling.dc[sizeId][matrixId] = values[64] | 1;
    }
  }
  CHECK(scalingListFileOf(h265SpsOf(encodeWith(scaling)).scaling.value()) == scalingListFileOf(scaling));
}

TEST_CASE_FIXTURE(Sandbox, "a record says what FFmpeg's does, and its SEI gives the peak luminance") {
  need({"ffmpeg"});
  must(
      "ffmpeg -v error -f lavfi -i testsrc2=144x144 -frames 1 -pix_fmt yuv420p10 -c:v libx265 -x265-params "
      "'log-level=none:max-cll=1234,400' a.mp4");
  const media::Input input = media::openInput(media::Location(path("a.mp4")), nullptr);
  const ByteView theirs = media::extradataOf(*input->streams[0]->codecpar);
  const DecoderConfig config = h265::parseConfig(theirs);
  CHECK(config.parameterSets.size() == 3);
  CHECK(toHex(ByteView(h265::serialiseConfig(config)).first(22)) == toHex(theirs.first(22)));
  CHECK(peakLuminanceIn(h265::kCodec,
                        std::vector<ByteView>(config.seiUnits.begin(), config.seiUnits.end())) == 1234);
}

TEST_CASE("the peak luminance is MaxCLL, or else the mastering display's") {
  const auto peakOf = [](const reference::CodedClip& clip) {
    return peakLuminanceIn(*clip.codec, nalUnitsIn(clip.samples.at(0).bytes, 4));
  };
  const std::string display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(40000000,50)";
  const auto x265With = [](const std::string& settings) {
    return reference::encodeH265({144, 144}, 1, "repeat-headers=1:" + settings);
  };
  CHECK(peakOf(x265With("max-cll=700,100:master-display=" + display)) == 700);
  CHECK(peakOf(x265With("max-cll=0,0:master-display=" + display)) == 4000);
  CHECK(!peakOf(x265With("info=1")));
  CHECK(peakOf(reference::encodeH264({64, 64}, 1, "repeat-headers=1:mastering-display=" + display)) == 4000);
}

TEST_SUITE_END();

}  // namespace pxc::test
