#include "vk/cipher/tuning_file.h"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <sstream>

#include "base/file.h"

namespace pxc::vk {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "1";
constexpr uint64_t kMaxFile = 4 * kKiB;

// The XDG rules ignore a relative path.
fs::path absoluteSetting(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr && *value == '/' ? value : "";
}

fs::path tuningFolder() {
  if (const char* named = secure_getenv("PIXELCRYPT_TUNING_DIR")) return named;
  if (const fs::path cache = absoluteSetting("XDG_CACHE_HOME"); !cache.empty()) return cache / "pixelcrypt";
  const fs::path home = absoluteSetting("HOME");
  return home.empty() ? home : home / ".cache/pixelcrypt";
}

// Returns a string such as "Mesa 22.3.6 (LLVM 15.0.6)", or an empty one if the driver reports none.
std::string driverInfoOf(const PhysicalDevice& device) {
  if (!device.offers(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) return "";
  VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &driver};
  vkGetPhysicalDeviceProperties2(device.handle, &properties);
  return driver.driverInfo;
}

// Identifies the driver in one word. The version number alone is not enough, since llvmpipe's is just 1.
std::string driverOf(const PhysicalDevice& device) {
  std::string info = driverInfoOf(device);
  std::ranges::replace_if(
      info, [](char letter) { return letter <= ' ' || letter == '#'; }, '_');
  return fmt::format("{}/{}", device.properties.driverVersion, info);
}

std::string contentsOf(const fs::path& path) {
  // Opening a pipe would otherwise wait for a writer.
  File file = File::open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, "it");
  if (!file.size()) fail(PXC_ERROR_IO, "it is not a regular file");
  Bytes bytes(kMaxFile + 1);
  bytes.resize(file.read(bytes));
  if (bytes.size() > kMaxFile) fail(PXC_ERROR_LIMIT, "it is longer than {} bytes", kMaxFile);
  return {bytes.begin(), bytes.end()};
}

// Lines of a name and a value. Errors repeat nothing from the file, which could be any file.
class Fields {
 public:
  explicit Fields(std::string text) {
    if (constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf"; text.starts_with(kByteOrderMark))
      text.erase(0, kByteOrderMark.size());
    std::istringstream lines(text);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      std::istringstream words(line.substr(0, line.find('#')));
      std::string name;
      std::string value;
      if (!(words >> name)) continue;
      if (!(words >> value) || !(words >> std::ws).eof() ||
          !values_.emplace(name, Field{value, number}).second)
        fail(PXC_ERROR_FORMAT, "line {} is damaged", number);
    }
  }

  std::string take(const std::string& name) {
    auto field = values_.extract(name);
    if (!field) fail(PXC_ERROR_FORMAT, "it is damaged, and lacks {}", name);
    return field.mapped().value;
  }

  uint32_t takeNumber(const std::string& name) {
    const std::string text = take(name);
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size())
      fail(PXC_ERROR_FORMAT, "its {} is damaged", name);
    return number;
  }

  Launch takeLaunch(const std::string& family) {
    return {takeNumber(family + "-group-size"), takeNumber(family + "-group-count")};
  }

  void checkAllTaken() const {
    if (!values_.empty())
      fail(PXC_ERROR_FORMAT, "line {} has an unknown setting", values_.begin()->second.line);
  }

 private:
  struct Field {
    std::string value;
    int line;
  };

  std::map<std::string, Field> values_;
};

Tuning parse(const PhysicalDevice& device, Fields fields) {
  if (fields.take("format") != kFormat || fields.take("pixelcrypt") != PIXELCRYPT_VERSION)
    fail(PXC_ERROR_FORMAT, "it is from another version of pixelcrypt");
  if (fields.take("driver") != driverOf(device)) fail(PXC_ERROR_FORMAT, "it is for another driver");
  const std::string variant = fields.take("variant");
  const auto* core = std::ranges::find_if(kAesCores, [&](AesCore each) { return variant == nameOf(each); });
  if (core == kAesCores.end()) fail(PXC_ERROR_FORMAT, "it names no variant that exists");
  const Tuning tuning{*core, fields.takeLaunch("aes"), fields.takeLaunch("chacha20"),
                      fields.takeLaunch("chacha20-poly1305")};
  fields.checkAllTaken();
  checkSafe(tuning, device);
  return tuning;
}

}  // namespace

fs::path tuningPath(const PhysicalDevice& device) {
  const fs::path folder = tuningFolder();
  if (folder.empty()) return {};
  return folder / fmt::format("vk-{:04x}-{:04x}{}.tuning", device.properties.vendorID,
                              device.properties.deviceID, device.capped ? "-minimum" : "");
}

// The variant is last, since a number that has been cut short may still be valid.
std::string tuningText(const PhysicalDevice& device, const Tuning& tuning) {
  return fmt::format(
      "# Written by pixelcrypt-bench tune, for {}\nformat {}\npixelcrypt {}\ndriver {}\n"
      "aes-group-size {}\naes-group-count {}\nchacha20-group-size {}\nchacha20-group-count {}\n"
      "chacha20-poly1305-group-size {}\nchacha20-poly1305-group-count {}\nvariant {}\n",
      device.properties.deviceName, kFormat, PIXELCRYPT_VERSION, driverOf(device), tuning.aes.groupSize,
      tuning.aes.groupCount, tuning.chaCha.groupSize, tuning.chaCha.groupCount, tuning.chaChaPoly.groupSize,
      tuning.chaChaPoly.groupCount, nameOf(tuning.core));
}

StoredTuning readTuning(const PhysicalDevice& device, const fs::path& path) {
  if (std::error_code unreachable; !fs::exists(path, unreachable)) return {};
  try {
    return {parse(device, Fields(contentsOf(path)))};
  } catch (const Error& error) {
    return {.warning = fmt::format("{} is ignored: {} (delete it, or run pixelcrypt-bench tune)",
                                   path.native(), error.what())};
  }
}

}  // namespace pxc::vk
