// A device's pipelines, each compiled when it is first needed, or ahead of that beside others.
#pragma once

#include <map>

#include "vk/pipeline.h"

namespace pxc::vk {

struct Shader {
  std::span<const uint32_t> spirv;
  std::vector<uint32_t> constants;

  // This is valid only for a shader whose first constant is its workgroup size.
  uint32_t groupSize() const { return constants.at(0); }
};

struct BoundShader {
  Shader shader;
  Bindings bindings;
};

class PipelineCache : public NonCopyable {
 public:
  explicit PipelineCache(const Device& device) : device_(device) {}

  // The pipeline lasts as long as the cache.
  const Pipeline& get(const BoundShader& wanted);
  // Compiles on several threads, in this order.
  void compile(const std::vector<BoundShader>& shaders);

 private:
  const Device& device_;
  std::map<std::pair<const uint32_t*, std::vector<uint32_t>>, Pipeline> pipelines_;
};

}  // namespace pxc::vk
