#include "vk/pipeline.h"

#include "vk/spirv.h"

namespace pxc::vk {
namespace {

Handle<VkDescriptorSetLayout> makeSetLayout(const Device& device, Bindings bindings) {
  std::vector<VkDescriptorSetLayoutBinding> slots;
  const auto add = [&](VkDescriptorType type) {
    slots.push_back({static_cast<uint32_t>(slots.size()), type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
  };
  for (uint32_t i = 0; i < bindings.buffers; ++i) add(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
  if (bindings.image) add(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
  if (bindings.uniformBuffer) add(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
  if (bindings.sourceImage) add(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
  const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             .bindingCount = static_cast<uint32_t>(slots.size()),
                                             .pBindings = slots.data()};
  return device.make(device->vkCreateDescriptorSetLayout, device->vkDestroyDescriptorSetLayout, info,
                     "lay out a shader");
}

Handle<VkPipelineLayout> makeLayout(const Device& device, VkDescriptorSetLayout setLayout) {
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, Pipeline::kPushSize};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = 1,
                                        .pSetLayouts = &setLayout,
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &push};
  return device.make(device->vkCreatePipelineLayout, device->vkDestroyPipelineLayout, info,
                     "lay out a shader");
}

}  // namespace

Pipeline::Pipeline(const Device& device, std::span<const uint32_t> spirv, Bindings bindings,
                   const std::vector<uint32_t>& constants)
    : setLayout_(makeSetLayout(device, bindings)), layout_(makeLayout(device, setLayout_.get())) {
  checkFits(needsOf(spirv, constants), device.limits());
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size_bytes(),
                                      .pCode = spirv.data()};
  const auto shader =
      device.make(device->vkCreateShaderModule, device->vkDestroyShaderModule, code, "load a shader");

  std::vector<VkSpecializationMapEntry> entries;
  for (uint32_t i = 0; i < constants.size(); ++i) entries.push_back({i, 4 * i, 4});
  const VkSpecializationInfo specialisation{static_cast<uint32_t>(entries.size()), entries.data(),
                                            4 * constants.size(), constants.data()};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader.get(),
                .pName = "main",
                .pSpecializationInfo = &specialisation},
      .layout = layout_.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(device->vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "compile a shader");
  pipeline_ = device.own(pipeline, device->vkDestroyPipeline);
}

}  // namespace pxc::vk
