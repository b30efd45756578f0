// Selects the shader and the specialisation constants for each stage of a cipher.
#pragma once

#include "engine/plan.h"
#include "vk/cipher/tuning.h"

namespace pxc::vk {

struct Shader {
  std::span<const uint32_t> spirv;
  std::vector<uint32_t> constants;

  // This is valid only for a shader whose first constant is its workgroup size.
  uint32_t groupSize() const { return constants.at(0); }
};

class CipherShaders {
 public:
  CipherShaders(const PhysicalDevice& device, const Tuning& tuning);

  static Shader keySetup();
  Shader cbcChains() const;
  Shader cencRuns(bool cbcs) const;
  Shader tasks(const Plan& plan) const;
  Shader tags(const Plan& plan) const;

 private:
  // `choice` is the mode shader's own constant, and `form` its core's.
  Shader aes(std::span<const uint32_t> laneTables, std::span<const uint32_t> bitsliced, uint32_t form,
             bool choice) const;
  uint32_t unrolledRounds(const Plan& plan) const;

  Tuning tuning_;
  uint32_t sharedLayout_;
};

}  // namespace pxc::vk
