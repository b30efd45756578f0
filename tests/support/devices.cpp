#include "tests/support/devices.h"

#include <algorithm>

#include "api/choice.h"
#include "api/handles.h"
#include "tests/support/mock_gpu.h"

namespace pxc::test {
namespace {

EngineHandle opened;
const char* switchedVariant = nullptr;

const char* setting(const char* name, const char* otherwise) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : otherwise;
}

void skipIfNoDevice(std::string_view backend) {
  try {
    for (const api::BackendEntry& entry : api::allBackends()) {
      if (entry.name == backend) entry.candidates();
    }
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    skipSuite(error.what());
  }
}

}  // namespace

const char* backendName() { return setting("PIXELCRYPT_TEST_BACKEND", "vk"); }

const char* variantName() {
  if (switchedVariant != nullptr) return switchedVariant;
  const char* name = setting("PIXELCRYPT_TEST_VARIANT", "");
  return *name != 0 ? name : nullptr;
}

pxc_engine* engine() {
  if (!opened) {
    skipIfNoDevice(backendName());
    const bool isMock = variantName() != nullptr && std::string_view(variantName()) == "mock-gpu";
    opened = isMock ? EngineHandle(api::testedEngineOn(createMockGpuBackend()).release())
                    : createEngine(backendName(), variantName());
    const auto info = query(pxc_engine_get_info, opened.get());
    fmt::print("{}/{} on {}\n", info.backend, info.variant, info.device);
  }
  return opened.get();
}

void closeEngine() { opened.reset(); }

VariantScope::VariantScope(const char* name) {
  closeEngine();
  switchedVariant = name;
}

VariantScope::~VariantScope() {
  closeEngine();
  switchedVariant = nullptr;
}

bool onDiscreteGpu() { return query(pxc_engine_get_info, engine()).discrete != 0; }

bool canRun(std::string_view cipher, Direction direction) {
  if (std::string_view(backendName()) == "cuda" && variantName() != nullptr &&
      std::string_view(variantName()) != "lane-tables")
    return cipher.ends_with("ecb") || cipher.ends_with("ctr");
  if (std::string_view(backendName()) != "gl") return true;
  return !cipher.ends_with("gcm") && !cipher.ends_with("xts") && !cipher.ends_with("poly1305") &&
         !(cipher.ends_with("cbc") && direction == Direction::Encrypt);
}

std::vector<Cipher> runnableCiphers() {
  std::vector<Cipher> ciphers;
  std::ranges::copy_if(allCiphers(), std::back_inserter(ciphers),
                       [](const Cipher& cipher) { return canRun(cipher.name); });
  return ciphers;
}

bool isSlow() { return std::string_view(query(pxc_engine_get_info, engine()).variant) == "fixed"; }

std::filesystem::path dataFile(const std::string& name) { return testFile("data") / name; }

std::filesystem::path testFile(const std::string& name) {
  return std::filesystem::path(setting("PIXELCRYPT_TEST_DATA", PIXELCRYPT_TESTS_FOLDER)) / name;
}

std::filesystem::path publicVectors(const std::string& name) {
  std::filesystem::path path =
      std::filesystem::path(setting("PIXELCRYPT_TEST_VECTORS", PIXELCRYPT_VECTORS_FOLDER)) / name;
  if (!exists(path)) skipSuite(fmt::format("there is no {}", path.native()));
  return path;
}

pxc_status statusOf(const std::function<void()>& action) {
  try {
    action();
    return PXC_OK;
  } catch (const Error& error) {
    return error.status();
  }
}

OnDevice::OnDevice(ByteView contents)
    : size_(contents.size()), buffer_(createBuffer(engine(), std::max<uint64_t>(size_, 1))) {
  checkStatus(pxc_copy(engine(), all(), hostMemory(contents)));
}

Bytes OnDevice::read() const {
  Bytes contents(size_);
  checkStatus(pxc_copy(engine(), hostMemory(contents), all()));
  return contents;
}

}  // namespace pxc::test
