// Random text on a Vulkan device, for comparing many ways of encrypting it.
#pragma once

#include "bench/run.h"
#include "vk/commands.h"

namespace pxc::bench {

// OpenSSL's answer for the whole text.
struct Expected {
  const Cipher& cipher;
  Bytes secret;
  Bytes iv;
  Bytes ciphertext;
  Bytes tag;
};

class Testbed : public NonCopyable {
 public:
  // On that engine's device. The size is a power of two that one binding reaches.
  Testbed(const Run& run, const pxc_engine* engine, uint64_t largest);

  const vk::Device& device() const { return device_; }
  uint64_t size() const { return input_.size(); }
  vk::Range input() const { return {input_.memory(), size()}; }
  vk::Range output() const { return {output_.memory(), size()}; }

  Expected expect(const char* cipher) const;
  // Clears the output, so that no earlier work can pass, and throws unless the way makes it start as
  // expected.
  void check(const std::function<void()>& way, ByteView expected, std::string_view name);
  // The median of each. They take turns with no pause, since a GPU's clock falls fivefold during a check.
  std::vector<double> secondsOfEach(const std::vector<std::function<void()>>& ways, int repeats) const;

 private:
  const Run& run_;
  vk::Device device_;
  vk::Commands commands_;
  vk::DeviceBuffer input_;
  vk::DeviceBuffer output_;
  vk::DeviceBuffer host_;
};

}  // namespace pxc::bench
