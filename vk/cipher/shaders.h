// Selects the shader and the specialisation constants for each stage of a cipher.
#pragma once

#include "engine/plan.h"
#include "vk/cipher/tuning.h"
#include "vk/pipeline_cache.h"

namespace pxc::vk {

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
  bool hashesByTable_;
};

}  // namespace pxc::vk
