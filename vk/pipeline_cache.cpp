#include "vk/pipeline_cache.h"

#include <mutex>

#include "base/parallel.h"

namespace pxc::vk {

const Pipeline& PipelineCache::get(const BoundShader& wanted) {
  const auto& [spirv, constants] = wanted.shader;
  return pipelines_.try_emplace({spirv.data(), constants}, device_, spirv, wanted.bindings, constants)
      .first->second;
}

void PipelineCache::compile(const std::vector<BoundShader>& shaders) {
  std::mutex mutex;
  const Job compileOne = [&](size_t /*worker*/, size_t number) {
    const auto& [shader, bindings] = shaders[number];
    Pipeline compiled(device_, shader.spirv, bindings, shader.constants);
    const std::lock_guard lock(mutex);
    pipelines_.try_emplace({shader.spirv.data(), shader.constants}, std::move(compiled));
  };
  Workers().run(maxWorkers(), shaders.size(), {compileOne});
}

}  // namespace pxc::vk
