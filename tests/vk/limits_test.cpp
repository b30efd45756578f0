// These show that the suites which pass with capped limits could have failed.
#include <cstdint>

#include "shaders/oversized.h"
#include "shaders/oversized_int64.h"
#include "tests/support/devices.h"
#include "vk/cipher/shaders.h"
#include "vk/pipeline.h"
#include "vk/spirv.h"

namespace pxc::test {

TEST_SUITE_BEGIN("vk/limits");

TEST_CASE("a shader is refused one step past each of Vulkan's minimum limits") {
  const vk::Device device(query(pxc_engine_get_vulkan, engine()));
  REQUIRE_MESSAGE(device.physical().capped, "set PIXELCRYPT_VK_LIMITS=minimum");
  const auto verdict = [&](std::span<const uint32_t> spirv, uint32_t groupSize, uint32_t sharedBytes) {
    return statusOf([&] {
      const vk::Pipeline made(device, spirv, {1}, {groupSize, (sharedBytes - 16) / 4});
    });
  };
  CHECK(verdict(kOversizedSpirv, 128, 16384) == PXC_OK);
  CHECK(verdict(kOversizedSpirv, 129, 16384) == PXC_ERROR_LIMIT);
  CHECK(verdict(kOversizedSpirv, 128, 16388) == PXC_ERROR_LIMIT);
  CHECK(verdict(kOversizedInt64Spirv, 128, 16384) == PXC_ERROR_LIMIT);
  CHECK(vk::needsOf(kOversizedInt64Spirv, {}).optionalCapabilities == std::vector<uint32_t>{11});
}

TEST_CASE("each cipher shader fits a phone, and the bitsliced ones have no room for a table") {
  vk::PhysicalDevice phone(query(pxc_engine_get_vulkan, engine()).physical_device);
  REQUIRE(phone.capped);
  phone.kind = DeviceKind::Integrated;
  for (const vk::AesCore core : vk::kAesCores) {
    const vk::CipherShaders shaders(phone, vk::builtInTuning(phone, core));
    const auto sharedBytes = [&](const vk::Shader& shader) {
      const vk::ShaderNeeds needs = vk::needsOf(shader.spirv, shader.constants);
      CHECK_NOTHROW(vk::checkFits(needs, phone.properties.limits));
      CHECK(needs.groupSize == std::array<uint32_t, 3>{128, 1, 1});
      return needs.sharedBytes;
    };
    for (const Cipher& cipher : allCiphers()) {
      for (const Direction direction : {Direction::Encrypt, Direction::Decrypt}) {
        INFO(std::string(cipher.name), " in ", std::string(vk::nameOf(core)));
        const Plan plan({cipher, direction}, {});
        const uint64_t bytes = sharedBytes(shaders.tasks(plan));
        if (cipher.authenticated) sharedBytes(shaders.tags(plan));
        if (isChaCha(cipher.mode)) continue;
        // Eight copies of a table, or else 15 round keys; and in CBC decryption, a block for each invocation.
        const uint64_t chain = cipher.mode == Mode::Cbc && plan.decrypting ? 128 * kAesBlockSize : 0;
        CHECK((core == vk::AesCore::LaneTables ? bytes >= 8 * kKiB + chain : bytes <= 15 * 128 + 16 + chain));
      }
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
