#include "bench/vulkan/testbed.h"

#include <algorithm>
#include <bit>

#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

uint64_t testbedSize(uint64_t wanted, const vk::Device& device) {
  return std::bit_floor(std::min<uint64_t>(wanted, device.limits().maxStorageBufferRange));
}

Bytes testbedText(uint64_t size) { return reference::randomBytes(size, 1); }

// A launch that follows a long wait takes 0.2 ms more on an H100, so a short one is run again.
double secondsAfterAnother(const std::function<void()>& candidate) {
  const double first = secondsOf(candidate);
  return first < 0.005 ? secondsOf(candidate) : first;
}

}  // namespace

Testbed::Testbed(const Run& run, const pxc_engine* engine, uint64_t largest)
    : run_(run),
      device_(query(pxc_engine_get_vulkan, engine)),
      commands_(device_),
      input_(device_, testbedSize(std::min(run.sizeFor(engine), largest), device_), vk::Placement::Device),
      output_(device_, size(), vk::Placement::Device),
      host_(device_, size(), vk::Placement::Host) {
  std::ranges::copy(testbedText(size()), host_.mapped().begin());
  commands_.begin();
  commands_.stage("upload");
  commands_.copy(input_.memory(), host_.memory(), size());
  commands_.submitAndWait();
}

Expected Testbed::expect(const char* cipher) const {
  const Cipher& named = cipherNamed(cipher);
  Expected expected{named, reference::randomBytes(named.keySize, 2),
                    reference::randomBytes(named.defaultIvSize(), 3), testbedText(size())};
  reference::Encryptor encryptor(cipher, expected.secret, expected.iv);
  encryptor.update(expected.ciphertext);
  expected.tag = encryptor.finish();
  return expected;
}

void Testbed::check(const std::function<void()>& candidate, ByteView expected, std::string_view name) {
  commands_.begin();
  commands_.stage("clear");
  commands_.zero(output_.memory(), expected.size());
  commands_.submitAndWait();
  candidate();
  commands_.begin();
  commands_.stage("download");
  commands_.copy(host_.memory(), output_.memory(), expected.size());
  commands_.submitAndWait();
  if (!std::equal(expected.data(), expected.data() + expected.size(), host_.mapped().data()))
    fail(PXC_ERROR_DEVICE, "the output of {} differs from OpenSSL's", name);
}

std::vector<double> Testbed::secondsOfEach(const std::vector<std::function<void()>>& candidates,
                                           int repeats) const {
  std::vector<std::vector<double>> times(candidates.size());
  run_.medianSeconds(repeats, [&] {
    for (size_t i = 0; i < candidates.size(); ++i) times[i].push_back(secondsAfterAnother(candidates[i]));
  });
  std::vector<double> medians(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) medians[i] = medianOf(std::span(times[i]).last(repeats));
  return medians;
}

}  // namespace pxc::bench
