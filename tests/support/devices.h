// The device under test, which PIXELCRYPT_TEST_BACKEND names.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>

#include "api/owners.h"
#include "bench/reference.h"

namespace pxc::test {

using reference::randomBytes;

// Ends the program with the status that ctest reports as a skip.
[[noreturn]] void skipSuite(const std::string& reason);

const char* backendName();
// Skips the suite if the backend has no device. A device that fails its self-test is a failure.
pxc_engine* engine();
void closeEngine();
bool onDiscreteGpu();

// Below tests/ in the source tree, or PIXELCRYPT_TEST_DATA.
std::filesystem::path dataFile(const std::string& name);
// Below the folder of public vectors, PIXELCRYPT_TEST_VECTORS. Skips the suite if it is not there.
std::filesystem::path publicVectors(const std::string& name);

inline Bytes hex(std::string_view text) { return fromHex(text).value(); }
pxc_status statusOf(const std::function<void()>& action);

// A buffer of the engine that starts with these bytes.
class OnDevice {
 public:
  explicit OnDevice(ByteView contents);
  pxc_memory at(uint64_t offset, uint64_t size) const {
    return pxc_buffer_memory(buffer_.get(), offset, size);
  }
  pxc_memory all() const { return at(0, size_); }
  Bytes read() const;

 private:
  uint64_t size_;
  BufferHandle buffer_;
};

}  // namespace pxc::test
