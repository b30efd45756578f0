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
  // Uses the engine's device. The size is a power of two that fits in one binding.
  Testbed(const Run& run, const pxc_engine* engine, uint64_t largest);

  const vk::Device& device() const { return device_; }
  uint64_t size() const { return input_.size(); }
  vk::Range input() const { return {input_.memory(), size()}; }
  vk::Range output() const { return {output_.memory(), size()}; }

  Expected expect(const char* cipher) const;
  // Clears the output, so that earlier work cannot pass, and runs the candidate. Throws unless the output
  // then starts with `expected`.
  void check(const std::function<void()>& candidate, ByteView expected, std::string_view name);
  // Returns each candidate's median time. They run in rotation with no pause, since a GPU's clock falls
  // fivefold during a check.
  std::vector<double> secondsOfEach(const std::vector<std::function<void()>>& candidates, int repeats) const;

 private:
  const Run& run_;
  vk::Device device_;
  vk::Commands commands_;
  vk::DeviceBuffer input_;
  vk::DeviceBuffer output_;
  vk::DeviceBuffer host_;
};

}  // namespace pxc::bench
