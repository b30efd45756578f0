// The shaders around the video decoder: decryption against OpenSSL, headers against the host's parser, and
// colour against swscale.
#include <cstring>
#include <random>

#include "api/handles.h"
#include "codec/h264/nal_units.h"
#include "engine/runner.h"
#include "media/picture_source.h"
#include "tests/support/devices.h"
#include "tests/support/video/clips.h"
#include "vk/picture_reader.h"
#include "vk/video/colour.h"

extern "C" {
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

namespace pxc::test {
namespace {

struct Loading {
  Backend& backend = *engine()->engine->backend;
  SampleDevice device{backend};
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat

  uint32_t below(size_t limit) { return static_cast<uint32_t>(random() % limit); }

  Protection randomProtection(uint32_t size) {
    Protection protection{below(2) == 0 ? Scheme::Cenc : Scheme::Cbcs, {}, {}, {1 + below(15), below(16)}};
    for (uint8_t& byte : protection.iv) byte = static_cast<uint8_t>(random());
    // The counter may be about to carry out of 32 bits, or to wrap.
    if (const uint32_t full = std::array{0, 3, 7}.at(below(3)); full > 0)
      std::fill_n(&protection.iv[15 - full], full, 0xff);
    for (uint32_t at = below(20); at < size; at = protection.protectedRanges.back().end() + below(20))
      protection.protectedRanges.push_back({at, 1 + below(std::min(size - at, below(2) == 0 ? 40 : size))});
    return protection;
  }

  std::vector<h264::SliceHeader> headersOnDevice(const std::vector<Bytes>& nalUnits,
                                                 const h264::ParameterSets& sets) {
    SampleUpload upload;
    std::vector<ByteRange> slices;
    for (const Bytes& nalUnit : nalUnits) {
      slices.push_back({static_cast<uint32_t>(upload.bytes.size()), static_cast<uint32_t>(nalUnit.size())});
      append(upload.bytes, nalUnit);
    }
    const std::unique_ptr<Buffer> buffer = backend.allocate(upload.bytes.size());
    device.loader().load(upload, buffer->memory());
    return device.decoders().createH264SliceParser()->readHeaders(buffer->memory(), slices, sets.params());
  }
};

// The first picture's planes, and swscale's RGB of them.
struct Converted {
  Converted(const reference::CodedClip& clip, int matrix, bool fullRange) {
    const media::Codec decoder =
        reference::openH264Decoder(clip.config, [](auto& context) { context.apply_cropping = 0; });
    const media::Frame frame = media::makeFrame();
    REQUIRE(avcodec_send_packet(decoder.get(), media::packetOf(clip.samples[0].bytes).get()) == 0);
    avcodec_send_packet(decoder.get(), nullptr);
    REQUIRE(avcodec_receive_frame(decoder.get(), frame.get()) == 0);
    sps = std::make_shared<h264::Sps>(h264::parseSps(h264::Config::parse(clip.config).parameterSets[0]));
    planes = reference::planesOf(*frame, sps->codedSize());
    REQUIRE(av_frame_apply_cropping(frame.get(), AV_FRAME_CROP_UNALIGNED) == 0);
    const Size size = sps->croppedSize;
    // The output is planar, since swscale does not interpolate between rows for packed pixels.
    const media::Frame planar = media::makeFrame();
    planar->width = frame->width;
    planar->height = frame->height;
    planar->format = AV_PIX_FMT_GBRP;
    REQUIRE(av_frame_get_buffer(planar.get(), 0) == 0);
    const media::Scaler scaler(sws_alloc_context());
    for (const auto& [name, value] :
         std::map<const char*, int64_t>{{"srcw", size.width},
                                        {"srch", size.height},
                                        {"dstw", size.width},
                                        {"dsth", size.height},
                                        {"src_format", AV_PIX_FMT_YUV420P},
                                        {"dst_format", AV_PIX_FMT_GBRP},
                                        {"src_h_chr_pos", 0},
                                        {"sws_flags", SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT}})
      REQUIRE(av_opt_set_int(scaler.get(), name, value, 0) == 0);
    REQUIRE(sws_init_context(scaler.get(), nullptr, nullptr) == 0);
    const int* coefficients = sws_getCoefficients(matrix);
    sws_setColorspaceDetails(scaler.get(), coefficients, fullRange ? 1 : 0, coefficients, 1, 0, 1 << 16,
                             1 << 16);
    sws_scale(scaler.get(), frame->data, frame->linesize, 0, frame->height, planar->data, planar->linesize);
    for (size_t i = 0; i < size_t{size.width} * size.height; ++i) {
      for (const int plane : {2, 0, 1})
        rgb.push_back(planar->data[plane][i / size.width * planar->linesize[plane] + i % size.width]);
    }
  }

  std::shared_ptr<h264::Sps> sps;
  Bytes planes;
  Bytes rgb;
};

}  // namespace

TEST_SUITE_BEGIN("vk/video/loader");

TEST_CASE_FIXTURE(Loading, "samples with any ranges, pattern, counter and key decrypt together") {
  std::vector<KeyHandle> keys;
  for (uint64_t seed = 0; seed < 3; ++seed)
    keys.push_back(importKey(engine(), "aes-128-cbc", randomBytes(16, seed)));
  for (const uint32_t maxSize : {40, 40, 40, 700, 700, 700, 30000, 30000, 700000}) {
    SampleUpload upload;
    Bytes wanted;
    for (uint32_t count = 1 + below(16); count > 0; --count) {
      Bytes sample = randomBytes(1 + below(maxSize), random());
      append(wanted, sample);
      const Protection protection = randomProtection(static_cast<uint32_t>(sample.size()));
      const uint32_t key = below(keys.size());
      reference::encryptSample(sample, protection, randomBytes(16, key));
      std::ranges::copy(protection.runs(keys[key]->key(), static_cast<uint32_t>(upload.bytes.size())),
                        std::back_inserter(upload.encrypted));
      append(upload.bytes, sample);
    }
    CHECK(reference::largestDifference(device.decryptToHost(upload), wanted) == 0);
  }
}

TEST_CASE_FIXTURE(Loading, "a sample with more blocks than the dispatch has invocations") {
  const KeyHandle key = importKey(engine(), "aes-128-cbc", randomBytes(16, 1));
  const Bytes wanted = randomBytes((onDiscreteGpu() ? 64 : 9) * kMiB, 2);
  const Protection protection{Scheme::Cenc, {}, {7}, {}, {{5, static_cast<uint32_t>(wanted.size() - 6)}}};
  SampleUpload upload{wanted, protection.runs(key->key())};
  reference::encryptSample(upload.bytes, protection, randomBytes(16, 1));
  CHECK(reference::largestDifference(device.decryptToHost(upload), wanted) == 0);
}

TEST_CASE_FIXTURE(Loading, "the shader reads what the host does, from whole, cut and garbled slices") {
  std::array<int, 3> statuses{};
  for (const NamedClip& named : testClips(12)) {
    INFO(named.name);
    h264::ParameterSets sets;
    for (const Bytes& nalUnit : h264::Config::parse(named.clip.config).parameterSets) sets.add(nalUnit);
    std::vector<Bytes> nalUnits;
    for (const reference::CodedSample& sample : named.clip.samples) {
      const ByteView slice = h264::nalUnitsIn(sample.bytes, 4).back();
      nalUnits.insert(nalUnits.end(), 3, {slice.begin(), slice.end()});
      nalUnits.back().resize(1 + below(8));
      nalUnits[nalUnits.size() - 2][below(6)] ^= static_cast<uint8_t>(random());
    }
    const std::vector<h264::SliceHeader> found = headersOnDevice(nalUnits, sets);
    for (size_t i = 0; i < nalUnits.size(); ++i) {
      const h264::SliceHeader wanted = sets.readHeader(nalUnits[i]);
      CHECK(std::memcmp(&found[i], &wanted, sizeof wanted) == 0);
      ++statuses.at(wanted.status);
    }
  }
  CHECK(std::ranges::min(statuses) > 100);
}

TEST_CASE_FIXTURE(Loading, "planes are cropped, coloured and turned as swscale has them") {
  const reference::CodedClip clip = reference::encodeH264({130, 70}, 1, "crop-rect=6,4,2,8");
  const pxc_vulkan_device vulkan = query(pxc_engine_get_vulkan, engine());
  vk::VideoColour colour(vulkan);
  vk::PictureReader reader(vulkan);
  for (const int matrix : {1, 2, 6, 9}) {
    for (const bool fullRange : {false, true}) {
      INFO("matrix ", matrix, ", full range ", fullRange);
      const Converted wanted(clip, matrix, fullRange);
      const Size size = wanted.sps->croppedSize;
      Planes planes{backend.allocate(wanted.planes.size()),
                    wanted.sps->format(),
                    {.colour = colourOf(matrix, fullRange)}};
      copyMemory(backend, planes.buffer->memory(), Memory::host(wanted.planes.data()), wanted.planes.size());
      const Bytes found = reader.read(colour.convert(planes), size);
      CHECK(reference::largestDifference(found, wanted.rgb) <= 1);

      planes.appearance.orientation = kTranspose | kMirrorLeftRight;
      const Bytes turned = reader.read(colour.convert(planes), {size.height, size.width});
      CHECK(std::equal(found.begin(), found.begin() + 3, turned.begin() + ptrdiff_t{3} * (size.height - 1)));
      CHECK(std::equal(found.end() - 3, found.end(), turned.end() - ptrdiff_t{3} * size.height));
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
