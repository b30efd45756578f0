#include "tests/support/devices.h"

#include "cuda/backend.h"
#include "vk/backend.h"

namespace pxc::test {
namespace {

EngineHandle opened;

const char* setting(const char* name, const char* otherwise) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : otherwise;
}

void skipIfNoDevice(std::string_view backend) {
  try {
    if (backend != "cpu" && (backend == "cuda" ? cuda::findDevices() : vk::findDevices()).empty())
      skipSuite("there is no device");
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    skipSuite(error.what());
  }
}

}  // namespace

const char* backendName() { return setting("PIXELCRYPT_TEST_BACKEND", "vk"); }

pxc_engine* engine() {
  if (!opened) {
    skipIfNoDevice(backendName());
    opened = createEngine(backendName());
    fmt::print("{} on {}\n", backendName(), query(pxc_engine_get_info, opened.get()).device);
  }
  return opened.get();
}

void closeEngine() { opened.reset(); }

bool onDiscreteGpu() { return query(pxc_engine_get_info, engine()).discrete != 0; }

std::filesystem::path dataFile(const std::string& name) {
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
