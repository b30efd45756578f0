// The check of an IRAP picture's syntax: it must pass all that an encoder writes, and little that a wrong key
// gives.
#include "api/handles.h"
#include "codec/cenc/sample_device.h"
#include "codec/h265/decoder.h"
#include "codec/h265/parameter_sets.h"
#include "tests/codec/wrong_key.h"
#include "tests/fuzz/irap_checker.h"
#include "tests/support/video/h265_clips.h"

namespace pxc::h265 {
namespace {

struct IrapSlice {
  std::string name;
  Bytes nalUnit;
  std::vector<SliceParams> params;
  SliceDataParams dataParams;

  HostIrapChecker checker(ByteView bytes) const { return {{NalReader(bytes), params}, dataParams}; }

  bool passesOnHost(ByteView bytes, uint32_t maxSteps) const {
    HostIrapChecker host = checker(bytes);
    host.dataParams.maxSteps = maxSteps;
    return host.isWellFormedSlice(static_cast<uint32_t>(bytes.size()));
  }

  Bytes underWrongKey(Scheme scheme, std::mt19937& random) const {
    HostIrapChecker host = checker(nalUnit);
    host.readSliceHeader(static_cast<uint32_t>(nalUnit.size()));
    host.finishSliceHeader();
    return test::underWrongKey(nalUnit, host.bytesRead, scheme, random);
  }
};

std::vector<IrapSlice> irapSlicesOf(const std::vector<test::NamedClip>& clips) {
  std::vector<IrapSlice> found;
  for (const auto& [name, clip] : clips) {
    ParameterSets sets;
    for (const Bytes& nalUnit : parseConfig(clip.config).parameterSets) sets.add(nalUnit);
    for (const reference::CodedSample& sample : clip.samples) {
      for (const ByteView nalUnit : nalUnitsIn(sample.bytes, 4)) {
        if (isParameterSet(nalUnit)) sets.add(nalUnit);
        if (!isIrap(nalUnit)) continue;
        const Pps& pps = *sets.ppsOf(sets.readHeader(nalUnit));
        found.push_back({name,
                         {nalUnit.begin(), nalUnit.end()},
                         {sets.params().begin(), sets.params().end()},
                         dataParamsOf(*sets.spsOf(pps), pps)});
        break;
      }
    }
  }
  return found;
}

// The lowest QP gives the longest escapes, and a column of CTBs has no wavefront to follow.
std::vector<IrapSlice> encodedIrapSlices() {
  std::vector<test::NamedClip> clips;
  for (const auto& [size, settings] : std::initializer_list<std::pair<Size, std::string>>{
           {{640, 360}, "crf=20"},
           {{1280, 720}, "crf=28:wpp=0"},
           {{640, 360}, "crf=40:wpp=0:ctu=32:qg-size=8"},
           {{328, 184}, "qp=0:wpp=0:tskip=1:rdoq-level=2:tu-intra-depth=4"},
           {{328, 184}, "lossless=1:slices=2"},
           {{64, 360}, "crf=15:max-tu-size=8"}})
    clips.push_back({settings, reference::encodeH265(size, 1, settings)});
  return irapSlicesOf(clips);
}

TEST_CASE("each IRAP picture's first slice parses to its last bit, and not with a byte more or fewer" *
          doctest::test_suite("codec/h265_slice_data")) {
  for (const std::vector<IrapSlice>& slices : {irapSlicesOf(test::h265Clips(12)), encodedIrapSlices()}) {
    REQUIRE(slices.size() >= 6);
    for (const IrapSlice& slice : slices) {
      INFO(slice.name);
      Bytes bytes = slice.nalUnit;
      CHECK(slice.passesOnHost(bytes, INT32_MAX));
      CHECK(!slice.passesOnHost(ByteView(bytes).first(bytes.size() - 1), INT32_MAX));
      bytes.push_back(0x80);
      CHECK(!slice.passesOnHost(bytes, INT32_MAX));
      bytes.pop_back();
      append(bytes, Bytes{0, 0, 3});
      CHECK(slice.passesOnHost(bytes, INT32_MAX));
    }
  }
}

int wrongKeysThatPass(const IrapSlice& slice, Scheme scheme, int trials) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  int passed = 0;
  for (int trial = 0; trial < trials; ++trial)
    passed += slice.passesOnHost(slice.underWrongKey(scheme, random), kMaxCheckSteps) ? 1 : 0;
  return passed;
}

TEST_CASE("fewer than one wrong key in 200 passes, or one in 10 where a slice outlasts the check" *
          doctest::test_suite("codec/h265_slice_data")) {
  const IrapSlice large =
      irapSlicesOf({{"large", reference::encodeH265({1920, 1080}, 1, "qp=14:wpp=0")}}).at(0);
  REQUIRE(large.nalUnit.size() > 200000);
  const std::vector<IrapSlice> slices = encodedIrapSlices();
  for (const Scheme scheme : {Scheme::Cenc, Scheme::Cbcs}) {
    INFO(std::string(nameOf(scheme)));
    for (const IrapSlice& slice : slices)
      CHECK_MESSAGE(wrongKeysThatPass(slice, scheme, 600) < 3, slice.name);
    CHECK(wrongKeysThatPass(large, scheme, 200) < 20);
  }
}

TEST_CASE("the shader passes right H.265 slices and refuses noise" *
          doctest::test_suite("codec/h265_slice_data:shader")) {
  Backend& backend = *test::engine()->engine->backend;
  const SampleDevice device(backend);
  const auto parser = device.decoders().createH265SliceParser();
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  int refused = 0;
  for (const std::vector<IrapSlice>& slices : {irapSlicesOf(test::h265Clips(4)), encodedIrapSlices()}) {
    for (const IrapSlice& slice : slices) {
      INFO(slice.name);
      const auto passes = [&](const Bytes& bytes) {
        const std::unique_ptr<Buffer> buffer = backend.allocate(bytes.size());
        device.loader().load({bytes}, buffer->memory());
        return parser->isWellFormed(buffer->memory(), {0, static_cast<uint32_t>(bytes.size())}, slice.params,
                                    slice.dataParams);
      };
      CHECK(passes(slice.nalUnit));
      for (const Scheme scheme : {Scheme::Cenc, Scheme::Cbcs}) {
        const Bytes noise = slice.underWrongKey(scheme, random);
        // llvmpipe stops sooner than a GPU does.
        if (slice.passesOnHost(noise, test::onDiscreteGpu() ? kMaxCheckSteps : 8000)) continue;
        CHECK(!passes(noise));
        ++refused;
      }
    }
  }
  CHECK(refused >= 16);
}

}  // namespace
}  // namespace pxc::h265
