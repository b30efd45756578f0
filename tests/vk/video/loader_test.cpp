// The shaders around the video decoder: decryption against OpenSSL, and headers against the host's parser.
#include <cstring>
#include <random>

#include "api/handles.h"
#include "codec/h264/decoder.h"
#include "codec/h264/nal_units.h"
#include "codec/h264/parameter_sets.h"
#include "codec/h265/decoder.h"
#include "codec/h265/nal_units.h"
#include "codec/h265/parameter_sets.h"
#include "engine/runner.h"
#include "media/cenc/host_decryptor.h"
#include "tests/support/devices.h"
#include "tests/support/video/h265_clips.h"

namespace pxc::test {
namespace {

struct Loading {
  Backend& backend = *engine()->engine->backend;
  SampleDevice device{backend};
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat

  uint32_t below(size_t limit) { return static_cast<uint32_t>(random() % limit); }

  Protection randomProtection(uint32_t size) {
    Protection protection{static_cast<Scheme>(below(4)), {}, {}, {1 + below(15), below(16)}};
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

}  // namespace

TEST_SUITE_BEGIN("vk/video/loader");

TEST_CASE_FIXTURE(
    Loading, "samples with any scheme, ranges, pattern, counter and key decrypt together, and on the host") {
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
      std::ranges::copy(protection.runs(keys[key]->key(), sample, static_cast<uint32_t>(upload.bytes.size())),
                        std::back_inserter(upload.encrypted));
      append(upload.bytes, sample);
      const std::string line = toHex(randomBytes(16, key));
      media::HostDecryptor(KeyFile::parse(viewOf(line))).decrypt(protection, sample);
      CHECK(std::ranges::equal(sample, ByteView(wanted).last(sample.size())));
    }
    CHECK(reference::largestDifference(device.decryptToHost(upload), wanted) == 0);
  }
}

TEST_CASE_FIXTURE(Loading, "a sample with more blocks than the dispatch has invocations") {
  const KeyHandle key = importKey(engine(), "aes-128-cbc", randomBytes(16, 1));
  const Bytes wanted = randomBytes((onDiscreteGpu() ? 64 : 9) * kMiB, 2);
  const Protection protection{Scheme::Cenc, {}, {7}, {}, {{5, static_cast<uint32_t>(wanted.size() - 6)}}};
  SampleUpload upload{wanted, protection.runs(key->key(), {})};
  reference::encryptSample(upload.bytes, protection, randomBytes(16, 1));
  CHECK(reference::largestDifference(device.decryptToHost(upload), wanted) == 0);
}

TEST_CASE_FIXTURE(Loading, "the shader reads what the host does, from whole, cut and garbled slices") {
  std::array<int, 3> statuses{};
  for (const NamedClip& named : testClips(12)) {
    INFO(named.name);
    h264::ParameterSets sets;
    for (const Bytes& nalUnit : h264::parseConfig(named.clip.config).parameterSets) sets.add(nalUnit);
    std::vector<Bytes> nalUnits;
    for (const reference::CodedSample& sample : named.clip.samples) {
      const ByteView slice = nalUnitsIn(sample.bytes, 4).back();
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

TEST_CASE_FIXTURE(Loading, "the H.265 shader reads what the host does, from whole, cut and garbled slices") {
  const std::unique_ptr<h265::SliceParser> parser = device.decoders().createH265SliceParser();
  const std::unique_ptr<Buffer> buffer = backend.allocate(kKiB);
  std::array<int, 3> statuses{};
  for (const uint32_t seed : {0, 1, 8}) {
    const reference::CodedClip clip = syntheticH265(seed).clip;
    h265::ParameterSets sets;
    for (const Bytes& nalUnit : h265::parseConfig(clip.config).parameterSets) sets.add(nalUnit);
    for (const reference::CodedSample& sample : clip.samples) {
      std::array<Bytes, 3> forms;
      forms.fill({sample.bytes.begin() + 4, sample.bytes.begin() + 40});
      forms[1].resize(1 + below(6));
      forms[2][below(6)] ^= static_cast<uint8_t>(random());
      for (const Bytes& slice : forms) {
        SampleUpload upload{Bytes(below(4))};
        const ByteRange range{static_cast<uint32_t>(upload.bytes.size()),
                              static_cast<uint32_t>(slice.size())};
        append(upload.bytes, slice);
        device.loader().load(upload, buffer->memory());
        const h265::SliceHeader found = parser->readHeader(buffer->memory(), range, sets.params());
        const h265::SliceHeader wanted = sets.readHeader(slice);
        CHECK(std::memcmp(&found, &wanted, sizeof wanted) == 0);
        ++statuses.at(wanted.status);
      }
    }
  }
  CHECK(std::ranges::min(statuses) > 40);
}

TEST_CASE_FIXTURE(Loading, "a sample that is encrypted whole is split as the host splits its plaintext") {
  const KeyHandle key = importKey(engine(), "aes-128-cbc", randomBytes(16, 1));
  SampleSplitter splitter(h265::kCodec, device);
  const auto split = [&](Bytes sample, uint32_t lengthSize) {
    const Protection protection{Scheme::Cenc, {}, {7}, {}, reference::protectedRangesOf(sample, 0)};
    reference::encryptSample(sample, protection, randomBytes(16, 1));
    return splitter.split({sample, lengthSize, protection.runs(key->key(), sample), false});
  };
  for (uint32_t round = 0; round < 24; ++round) {
    const uint32_t lengthSize = 1 + round % 4;
    Bytes sample;
    for (uint32_t left = 1 + below(6); left > 0; --left)
      appendNalUnit(sample, randomBytes(below(below(2) == 0 ? 4 : 250), random()), lengthSize);
    const size_t size = sample.size();
    append(sample, randomBytes(below(lengthSize), round));
    std::vector<Bytes> found;
    for (const ProtectedNalUnit& nalUnit : split(sample, lengthSize)) {
      CHECK(nalUnit.bytes.size() <= 2);
      Bytes& whole = found.emplace_back(nalUnit.bytes.begin(), nalUnit.bytes.end());
      whole.resize(whole.size() + nalUnit.restSize);
      copyMemory(backend, Memory::host(whole.data() + nalUnit.bytes.size()), nalUnit.rest, nalUnit.restSize);
    }
    CHECK(std::ranges::equal(found, nalUnitsIn(sample, lengthSize), std::ranges::equal));
    sample.resize(size);
    appendBigEndian(sample, 1, lengthSize);
    CHECK(statusOf([&] { split(sample, lengthSize); }) == PXC_ERROR_FORMAT);
  }
  CHECK(split(Bytes(size_t{2} * kMaxNalUnits, 1), 1).size() == kMaxNalUnits);
  CHECK(statusOf([&] { split(Bytes(size_t{2} * kMaxNalUnits + 2, 1), 1); }) == PXC_ERROR_FORMAT);
}

TEST_SUITE_END();

}  // namespace pxc::test
