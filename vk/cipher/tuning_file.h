// The file in which `pixelcrypt-bench tune` leaves its choice for a device. docs/vulkan.md has its format.
#pragma once

#include <filesystem>

#include "vk/cipher/tuning.h"

namespace pxc::vk {

// Returns an empty path if the environment names no folder for the file.
std::filesystem::path tuningPath(const PhysicalDevice& device);
std::string tuningText(const PhysicalDevice& device, const Tuning& tuning);

struct StoredTuning {
  std::optional<Tuning> tuning{};  // it has passed checkSafe
  std::string warning{};           // why a file that is there was ignored
};

StoredTuning readTuning(const PhysicalDevice& device, const std::filesystem::path& path);

}  // namespace pxc::vk
