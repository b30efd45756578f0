// Mesa's values are from its source, 25.0 and 26.1, and NVIDIA's from driver 580.
#include "tests/support/mock_driver/model.h"

#include <functional>
#include <sstream>

#include "tests/support/mock_driver/layer.h"

namespace pxc::test::mock {
namespace {

Model radv(const char* name, uint32_t version) {
  return {.name = name, .vendor = 0x1002, .driver = VK_DRIVER_ID_MESA_RADV, .version = version};
}

std::map<std::string, Model> allModels() {
  const uint32_t older = VK_MAKE_API_VERSION(0, 25, 0, 7);
  const uint32_t newer = VK_MAKE_API_VERSION(0, 26, 1, 6);
  std::map<std::string, Model> models;
  models["anv"] = {.name = "Mock Arc",
                   .vendor = 0x8086,
                   .driver = VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA,
                   .version = older,
                   .status = Status::AlwaysComplete,
                   .outputs = kCoincide,
                   .bitstreamAlignment = 1,
                   .ignoresLayers = true};
  (models["radv-vcn2"] = radv("Mock Radeon RX 5700", older)).separatesReferences = false;
  Model& uvd = models["radv-uvd"] = radv("Mock Radeon RX 580", older);
  uvd.separatesReferences = false;
  uvd.needsEveryLayer = true;
  models["radv-vcn3"] = radv("Mock Radeon RX 6800", older);
  Model& vcn5 = models["radv-vcn5"] = radv("Mock Radeon RX 9070", newer);
  vcn5.outputs = kCoincide | kDistinct;
  vcn5.minExtent = {64, 64};
  vcn5.tilings = {VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT};
  models["geforce"] = {.name = "Mock GeForce",
                       .vendor = 0x10de,
                       .driver = VK_DRIVER_ID_NVIDIA_PROPRIETARY,
                       .version = 580U << 22,
                       .videoQueueCopies = true,
                       .status = Status::Real,
                       .outputs = kCoincide,
                       .minExtent = {48, 16},
                       .bitstreamAlignment = 256,
                       .maxLevel = STD_VIDEO_H264_LEVEL_IDC_5_2,
                       .needsMappableBitstream = true,
                       .minSessionSide = 256};
  // Older headers lack VK_DRIVER_ID_MESA_NVK.
  models["nvk"] = {.name = "Mock GeForce (NVK)",
                   .vendor = 0x10de,
                   .driver = static_cast<VkDriverId>(24),
                   .version = newer,
                   .hasDecoder = false};
  // No driver is like this, but Vulkan allows it.
  models["unusual"] = {.name = "Mock GPU",
                       .vendor = 0x1234,
                       .driver = VK_DRIVER_ID_IMAGINATION_PROPRIETARY,
                       .outputs = kCoincide | kDistinct,
                       .granularity = {64, 32},
                       .bitstreamAlignment = 4096,
                       .maxLevel = STD_VIDEO_H264_LEVEL_IDC_1_0,
                       .maxH265Level = STD_VIDEO_H265_LEVEL_IDC_1_0,
                       .referenceFormat = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM,
                       .tilings = {VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT, VK_IMAGE_TILING_LINEAR},
                       .copiesReferences = false};
  return models;
}

// An option is a word, or "word=N:N:N".
void applyOption(Model& model, const std::string& option) {
  std::istringstream text(option);
  std::string word;
  std::getline(text, word, '=');
  std::vector<uint32_t> n;
  for (std::string number; std::getline(text, number, ':');)
    n.push_back(static_cast<uint32_t>(std::stoul(number)));
  const bool isNvidia = model.driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  const std::map<std::string, std::function<void()>> options = {
      {"discrete", [&] { model.type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; }},
      {"integrated", [&] { model.type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU; }},
      {"no-decoder", [&] { model.hasDecoder = false; }},
      {"no-h264", [&] { model.hasH264 = false; }},
      {"no-h265", [&] { model.hasH265 = false; }},
      {"no-main10", [&] { model.hasMain10 = false; }},
      {"no-nv12", [&] { model.outputFormat = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM; }},
      {"bar-full", [&] { model.bar = Bar::Full; }},
      {"bar-over-budget", [&] { model.bar = Bar::OverBudget; }},
      {"no-bar", [&] { model.bar = Bar::Absent; }},
      {"vram-full", [&] { model.isVramFull = true; }},
      {"any-bitstream", [&] { model.needsMappableBitstream = false; }},
      {"version", [&] { model.version = n.at(0) << 22 | n.at(1) << (isNvidia ? 14 : 12); }},
      // The numbers are the minors of the primary node and of the render node.
      {"drm", [&] { model.drm = {{}, nullptr, VK_TRUE, VK_TRUE, 226, n.at(0), 226, n.at(1)}; }},
      {"pci", [&] { model.pci = {{}, nullptr, n.at(0), n.at(1), n.at(2), n.at(3)}; }}};
  require(options.contains(word), "PIXELCRYPT_MOCK_DRIVER has an unknown option");
  options.at(word)();
}

}  // namespace

Model modelOf(const std::string& description) {
  std::istringstream words(description);
  std::string word;
  std::getline(words, word, ',');
  const std::map<std::string, Model> models = allModels();
  require(models.contains(word), "PIXELCRYPT_MOCK_DRIVER must start with a model");
  Model model = models.at(word);
  while (std::getline(words, word, ',')) applyOption(model, word);
  return model;
}

}  // namespace pxc::test::mock
