#pragma once

#include "vk/device.h"

namespace pxc::vk {

// Storage buffers take the first bindings, then a storage image, then a uniform buffer, then a storage image
// to read.
struct Bindings {
  uint32_t buffers;
  bool image = false;
  bool uniformBuffer = false;
  bool sourceImage = false;
};

class Pipeline {
 public:
  static constexpr uint32_t kPushSize = 64;

  // Specialisation constants are numbered from 0. Throws PXC_ERROR_LIMIT if the shader needs more than the
  // device has.
  Pipeline(const Device& device, std::span<const uint32_t> spirv, Bindings bindings,
           const std::vector<uint32_t>& constants = {});

  VkPipeline handle() const { return pipeline_.get(); }
  VkPipelineLayout layout() const { return layout_.get(); }
  VkDescriptorSetLayout setLayout() const { return setLayout_.get(); }

 private:
  Handle<VkDescriptorSetLayout> setLayout_;
  Handle<VkPipelineLayout> layout_;
  Handle<VkPipeline> pipeline_;
};

}  // namespace pxc::vk
