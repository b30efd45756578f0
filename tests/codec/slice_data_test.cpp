// The check of an I slice's syntax: it must pass all that an encoder writes, and little that a wrong key
// gives.
#include "api/handles.h"
#include "codec/cenc/sample_device.h"
#include "codec/h264/decoder.h"
#include "codec/h264/entropy_tables.h"
#include "codec/h264/nal_units.h"
#include "codec/h264/parameter_sets.h"
#include "codec/nal_reader.h"
#include "tests/codec/wrong_key.h"
#include "tests/support/video/clips.h"

namespace pxc::test {
namespace {

using namespace h264;

struct HostSliceChecker : NalReader {
  std::span<const SliceParams> sliceParams;
  SliceDataParams dataParams;
  std::span<const uint32_t> entropyTables = h264::entropyTables();
  SliceHeader header{};
  std::array<uint, kContextCount> contexts{};
  std::array<uint, kNeighbourWords> neighbours{};
#include "codec/h264/kernels/slice_header.inc"
#include "codec/kernels/cabac.inc"
//
#include "codec/h264/kernels/cabac.inc"
#include "codec/h264/kernels/cavlc.inc"
#include "codec/h264/kernels/slice_data.inc"
};

struct IntraSlice {
  Bytes nalUnit;
  std::vector<SliceParams> params;
  SliceDataParams dataParams;
  uint32_t headerSize;

  bool passesOnHost(uint32_t maxSteps) const {
    HostSliceChecker checker{NalReader(nalUnit), params, dataParams};
    checker.dataParams.maxSteps = maxSteps;
    return checker.isWellFormedSlice(static_cast<uint32_t>(nalUnit.size()));
  }

  IntraSlice underWrongKey(Scheme scheme, std::mt19937& random) const {
    return {test::underWrongKey(nalUnit, headerSize + 3, scheme, random), params, dataParams, headerSize};
  }
};

std::vector<IntraSlice> intraSlicesOf(const reference::CodedClip& clip) {
  ParameterSets sets;
  for (const Bytes& nalUnit : parseConfig(clip.config).parameterSets) sets.add(nalUnit);
  std::vector<IntraSlice> found;
  for (const reference::CodedSample& sample : clip.samples) {
    bool previousIsIntra = false;
    for (const ByteView nalUnit : nalUnitsIn(sample.bytes, 4)) {
      if (isParameterSet(nalUnit)) sets.add(nalUnit);
      if (!isSlice(nalUnit)) continue;
      const SliceHeader header = sets.readHeader(nalUnit);
      if (previousIsIntra) found.back().dataParams.endMbAddr = header.first_mb_in_slice;
      previousIsIntra = header.sliceType == kSliceI;
      if (!previousIsIntra) continue;
      const Pps& pps = *sets.ppsOf(header);
      const Sps& sps = *sets.spsOf(pps);
      found.push_back({{nalUnit.begin(), nalUnit.end()},
                       {sets.params().begin(), sets.params().end()},
                       dataParamsOf(sps, pps, sps.sizeInMbs.width * sps.sizeInMbs.height),
                       header.size});
    }
  }
  return found;
}

reference::CodedClip clipFromFfmpeg(const std::string& source, const std::string& settings) {
  const Sandbox sandbox;
  sandbox.need({"ffmpeg"});
  sandbox.must(fmt::format(
      "ffmpeg -v error -f lavfi -i '{}' -frames 2 -pix_fmt yuv420p -x264-params keyint=1:{} a.mp4", source,
      settings));
  const media::Input input = media::openInput(media::Location(sandbox.path("a.mp4")), nullptr);
  const AVCodecParameters& parameters = *input->streams[0]->codecpar;
  reference::CodedClip clip{{parameters.extradata, parameters.extradata + parameters.extradata_size}};
  for (const media::Packet packet = media::makePacket(); av_read_frame(input.get(), packet.get()) >= 0;
       av_packet_unref(packet.get()))
    clip.samples.push_back({{packet->data, packet->data + packet->size}, packet->pts});
  return clip;
}

// Noise at the lowest QP gives I_PCM and the longest escapes. Black bars make the top rows nearly empty.
std::vector<NamedClip> intraClips() {
  std::vector<NamedClip> clips = testClips(3);
  for (const char* entropy : {"cabac=1", "cabac=0"}) {
    for (const char* quality : {"qp=1", "qp=14:8x8dct=0", "crf=23", "crf=40:slices=4"}) {
      const std::string settings = fmt::format("{}:{}", entropy, quality);
      clips.push_back({settings, reference::encodeH264({640, 360}, 1, settings)});
    }
    for (const auto& [source, settings] :
         {std::pair{"color=s=96x64,geq=random(1)*255:random(2)*255:128", ":qp=1:psy=0:subme=9"},
          {"testsrc2=s=320x180", ":qp=1:deblock=-3,2"},
          {"mandelbrot=s=1280x360,pad=1280:720:0:180", ":crf=20"}})
      clips.push_back(
          {fmt::format("{} {}", source, entropy), clipFromFfmpeg(source, entropy + std::string(settings))});
  }
  return clips;
}

}  // namespace

TEST_CASE("each I slice parses to its last bit, and not if it has a macroblock more or fewer" *
          doctest::test_suite("codec/slice_data")) {
  for (const NamedClip& named : intraClips()) {
    INFO(named.name);
    const std::vector<IntraSlice> slices = intraSlicesOf(named.clip);
    REQUIRE(!slices.empty());
    CHECK(std::ranges::all_of(slices, [](const IntraSlice& slice) { return slice.passesOnHost(INT32_MAX); }));
    IntraSlice other = slices[0];
    ++other.dataParams.endMbAddr;
    CHECK(!other.passesOnHost(INT32_MAX));
    other.dataParams.endMbAddr -= 2;
    if (other.dataParams.endMbAddr > 0) CHECK(!other.passesOnHost(INT32_MAX));
  }
}

TEST_CASE("fewer than one wrong key in 200 passes for any clip" * doctest::test_suite("codec/slice_data")) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (const NamedClip& named : intraClips()) {
    const IntraSlice slice = intraSlicesOf(named.clip).at(0);
    // I_PCM is samples with no syntax, so any bytes will do there.
    if (slice.nalUnit.size() < 200 || named.name.starts_with("synthetic") || named.name.starts_with("color"))
      continue;
    for (const Scheme scheme : {Scheme::Cenc, Scheme::Cbcs}) {
      int passed = 0;
      for (int trial = 0; trial < 600; ++trial)
        passed += slice.underWrongKey(scheme, random).passesOnHost(kMaxCheckSteps) ? 1 : 0;
      CHECK_MESSAGE(passed < 3, named.name, " under ", std::string(nameOf(scheme)));
    }
  }
}

TEST_CASE("the shader passes right slices and refuses noise" *
          doctest::test_suite("codec/slice_data:shader")) {
  Backend& backend = *engine()->engine->backend;
  const SampleDevice device(backend);
  const auto parser = device.decoders().createH264SliceParser();
  const auto passes = [&](const IntraSlice& slice) {
    const std::unique_ptr<Buffer> buffer = backend.allocate(slice.nalUnit.size());
    device.loader().load({slice.nalUnit}, buffer->memory());
    return parser->isWellFormed(buffer->memory(), {0, static_cast<uint32_t>(slice.nalUnit.size())},
                                slice.params, slice.dataParams, entropyTables());
  };
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  int refused = 0;
  for (const NamedClip& named : intraClips()) {
    INFO(named.name);
    const IntraSlice slice = intraSlicesOf(named.clip).at(0);
    CHECK(passes(slice));
    for (const Scheme scheme : {Scheme::Cenc, Scheme::Cbcs}) {
      const IntraSlice noise = slice.underWrongKey(scheme, random);
      // llvmpipe stops sooner than a GPU does.
      if (noise.passesOnHost(onDiscreteGpu() ? kMaxCheckSteps : 4000)) continue;
      CHECK(!passes(noise));
      ++refused;
    }
  }
  CHECK(refused > 35);
}

}  // namespace pxc::test
