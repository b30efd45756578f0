// The choice of a variant, and what a stored tuning may and may not change.
#include <sys/stat.h>

#include <fstream>

#include "api/handles.h"
#include "tests/support/vector.h"
#include "vk/backend.h"
#include "vk/cipher/tuning_file.h"
#include "vk/minimum_limits.h"

namespace pxc::test {
namespace {

constexpr uint32_t kNvidiaVendor = 0x10de;
constexpr uint32_t kAmdVendor = 0x1002;

vk::PhysicalDevice testedDevice() {
  return vk::PhysicalDevice(query(pxc_engine_get_vulkan, engine()).physical_device);
}

vk::PhysicalDevice gpuOf(uint32_t vendor, bool capped = false) {
  vk::PhysicalDevice device = testedDevice();
  device.kind = DeviceKind::Discrete;
  device.properties.vendorID = vendor;
  VkPhysicalDeviceLimits& limits = device.properties.limits;
  limits.maxComputeSharedMemorySize = 48 * kKiB;
  limits.maxComputeWorkGroupInvocations = limits.maxComputeWorkGroupSize[0] = 1024;
  if (capped) vk::capToMinimum(limits);
  return device;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const size_t at = text.find(from);
  REQUIRE(at != std::string::npos);
  return text.replace(at, from.size(), to);
}

class TuningFolder : public NonCopyable {
 public:
  static constexpr vk::Tuning kTuning = {vk::AesCore::Bitsliced, {64, 2048}, {128, 16}, {128, 4}};

  TuningFolder() {
    std::string name = std::filesystem::temp_directory_path() / "pixelcrypt-tuning-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    folder = name;
    path = folder / "file";
  }
  ~TuningFolder() override {
    std::error_code ignored;
    remove_all(folder, ignored);
  }

  vk::StoredTuning read(const vk::PhysicalDevice& device, const std::string& text) const {
    std::ofstream(path, std::ios::binary) << text;
    return vk::readTuning(device, path);
  }

  void checkIgnored(const vk::StoredTuning& stored, std::string_view reason) const {
    INFO(stored.warning, " should say ", std::string(reason));
    CHECK(!stored.tuning);
    CHECK(stored.warning.starts_with(path.native() + " is ignored"));
    CHECK(stored.warning.find(reason) != std::string::npos);
  }

  std::filesystem::path folder;
  std::filesystem::path path;
};

}  // namespace

TEST_SUITE_BEGIN("vk/tuning");

TEST_CASE("lane tables are the default only on NVIDIA GPUs that have room for a copy in each bank") {
  CHECK(vk::builtInTuning(gpuOf(kNvidiaVendor)).core == vk::AesCore::LaneTables);
  for (const vk::PhysicalDevice& device :
       {gpuOf(kNvidiaVendor, true), gpuOf(kAmdVendor), gpuOf(kAmdVendor, true)}) {
    CHECK(vk::builtInTuning(device).core == vk::AesCore::Bitsliced);
    CHECK(vk::whyUnsafe(vk::builtInTuning(device), device).empty());
  }
}

TEST_CASE(
    "an engine on a borrowed device has the same default, and lane tables warn where they are not that") {
  const vk::PhysicalDevice device = testedDevice();
  const bool conflictFree = device.properties.vendorID == kNvidiaVendor && !device.capped;
  const pxc_vulkan_device handles = query(pxc_engine_get_vulkan, engine());
  for (const EngineHandle& usual : {createEngine("vk"), createEngine(handles)})
    CHECK(std::string(query(pxc_engine_get_info, usual.get()).variant) ==
          (conflictFree ? "lane-tables" : "bitsliced"));
  const auto warnsOfTiming = [](const char* variant) {
    return createEngine("vk", variant)->engine->warning.find("constant time") != std::string::npos;
  };
  CHECK(warnsOfTiming("lane-tables") == !conflictFree);
  CHECK(!warnsOfTiming("bitsliced"));
}

TEST_CASE_FIXTURE(TuningFolder, "a file is read as written or as edited, and a missing one is no fault") {
  const vk::PhysicalDevice device = testedDevice();
  const vk::StoredTuning missing = vk::readTuning(device, path);
  CHECK((!missing.tuning && missing.warning.empty()));
  const std::string text = vk::tuningText(device, kTuning);
  const std::string edited =
      "\xef\xbb\xbf" + replaced(replaced(text, "size 64\n", "size\t64 # mine\r\n\r\n"), "16\n", "16 \r\n");
  for (const std::string& form : {text, edited}) {
    const vk::StoredTuning stored = read(device, form);
    CHECK((stored.tuning == kTuning && stored.warning.empty()));
  }
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment meanwhile
TEST_CASE_FIXTURE(TuningFolder, "engines on our device and on a borrowed one use the file, or say why not") {
  const vk::PhysicalDevice device = testedDevice();
  const pxc_vulkan_device handles = query(pxc_engine_get_vulkan, engine());
  setenv("PIXELCRYPT_TUNING_DIR", folder.c_str(), 1);
  path = vk::tuningPath(device);
  for (const bool intact : {true, false}) {
    read(device, vk::tuningText(device, kTuning) + (intact ? "" : "?"));
    for (const EngineHandle& made : {createEngine("vk"), createEngine(handles)}) {
      const vk::Tuning expected = intact ? kTuning : vk::builtInTuning(device);
      const DeviceInfo& info = made->engine->backend->device();
      CHECK(info.variant == vk::nameOf(expected.core));
      CHECK(info.detail.starts_with((intact ? "tuned: " : "not tuned: ") + expected.summary()));
      CHECK((made->engine->warning.find("is ignored: line 12") == std::string::npos) == intact);
    }
  }
  setenv("PIXELCRYPT_TUNING_DIR", "", 1);
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_CASE_FIXTURE(TuningFolder, "a stale, damaged or out-of-range file is ignored, with its reason") {
  const vk::PhysicalDevice device = gpuOf(kNvidiaVendor);
  const std::string text = vk::tuningText(device, kTuning);
  for (const auto& [from, to, reason] : std::initializer_list<std::array<const char*, 3>>{
           {"format 1", "format 2", "another version"},
           {"\npixelcrypt ", "\npixelcrypt 9", "another version"},
           {"driver ", "driver 9", "another driver"},
           {"size 64", "size 96", "power of two"},
           {"size 64", "size 32", "power of two"},
           {"size 128", "size 2048", "power of two"},
           {"count 16", "count 0", "power of two"},
           {"count 2048", "count 65536", "power of two"},
           {"count 16", "count 4294967312", "chacha20-group-count is damaged"},
           {"count 16", "count -16", "chacha20-group-count is damaged"},
           {"count 16", "count 16k", "chacha20-group-count is damaged"},
           {"count 16", "count 16 32", "line 8 is damaged"},
           {"variant ", "variant lane-tables\nvariant ", "line 12 is damaged"},
           {"variant ", "speed 11\nvariant ", "line 11 has an unknown setting"},
           {"bitsliced", "constant-strided", "no variant"}})
    checkIgnored(read(device, replaced(text, from, to)), reason);

  vk::PhysicalDevice updated = device;
  ++updated.properties.driverVersion;
  checkIgnored(read(updated, text), "another driver");
  for (size_t size = 0; size + 1 < text.size(); ++size) checkIgnored(read(device, text.substr(0, size)), "");
  const Bytes noise = randomBytes(4000, 1);
  checkIgnored(read(device, {noise.begin(), noise.end()}), "damaged");
  checkIgnored(read(device, text + std::string(4096, '\n')), "longer than");
  remove(path);
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  checkIgnored(vk::readTuning(device, path), "not a regular file");
}

TEST_CASE_FIXTURE(TuningFolder,
                  "nothing can select lane tables where they may leak, or groups past the limits") {
  const vk::Tuning lanes = {vk::AesCore::LaneTables, {128, 8}, {128, 8}, {128, 8}};
  const vk::Tuning large = {vk::AesCore::Bitsliced, {256, 8}, {128, 8}, {128, 8}};
  const auto storedOn = [&](const vk::PhysicalDevice& device, const vk::Tuning& tuning) {
    return read(device, vk::tuningText(device, tuning));
  };
  CHECK(storedOn(gpuOf(kNvidiaVendor), lanes).tuning == lanes);
  checkIgnored(storedOn(gpuOf(kNvidiaVendor, true), lanes), "constant time");
  checkIgnored(storedOn(gpuOf(kAmdVendor), lanes), "constant time");
  CHECK(storedOn(gpuOf(kAmdVendor), large).tuning == large);
  checkIgnored(storedOn(gpuOf(kAmdVendor, true), large), "to 128, not 256");
  const vk::Tuning huge = {vk::AesCore::Bitsliced, {2048, 8}, {128, 8}, {128, 8}};
  CHECK(statusOf([&] { vk::createBackend(query(pxc_engine_get_vulkan, engine()), huge); }) ==
        PXC_ERROR_LIMIT);
}

TEST_CASE("the ends of a tuning's range give OpenSSL's bytes") {
  const vk::PhysicalDevice device = testedDevice();
  // With the smallest group and the fewest tasks, each invocation's loops are at their longest.
  for (const vk::Launch launch :
       {vk::Launch{vk::Launch::kMinGroup, 1}, {vk::maxGroupSize(device), vk::Launch::kMaxGroups}}) {
    for (const vk::AesCore core : vk::kAesCores) {
      const vk::Tuning tuning{core, launch, launch, launch};
      if (!vk::whyUnsafe(tuning, device).empty()) continue;
      const auto tuned =
          api::testedEngineOn(vk::createBackend(query(pxc_engine_get_vulkan, engine()), tuning));
      for (const char* cipher : {"aes-256-gcm", "aes-256-cbc", "aes-256-xts", "chacha20-poly1305"}) {
        INFO(std::string(cipher), ", ", tuning.summary());
        const Vector vector = Vector::make(cipherNamed(cipher), 600017, 1);
        const KeyHandle key = importKey(tuned.get(), cipher, vector.secret);
        Bytes text = vector.ciphertext;
        Bytes tag = vector.tag;
        pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), tag);
        REQUIRE(pxc_decrypt(tuned.get(), &message, 1, &kUnpadded) == PXC_OK);
        CHECK(text == vector.plaintext);
      }
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
