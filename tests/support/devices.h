// The device under test, which PIXELCRYPT_TEST_BACKEND and PIXELCRYPT_TEST_VARIANT name.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>

#include "api/owners.h"
#include "tests/oracles/reference.h"

namespace pxc::test {

using reference::randomBytes;

// Ends the program with the status that ctest reports as a skip.
[[noreturn]] void skipSuite(const std::string& reason);

const char* backendName();
// Returns null for the default variant.
const char* variantName();
// Skips the suite if the backend has no device. A device that fails its self-test is a failure.
pxc_engine* engine();
void closeEngine();
// While this object exists, engine() uses the named variant.
class VariantScope : public NonCopyable {
 public:
  explicit VariantScope(const char* name);
  ~VariantScope() override;
};
bool onDiscreteGpu();
// Returns what the docs promise of the backend. The tests check both that it runs these ciphers, and that it
// refuses the others.
bool canRun(std::string_view cipher, Direction direction = Direction::Decrypt);
std::vector<Cipher> runnableCiphers();
// A pass of gl/fixed takes up to a second, so it gets fewer and shorter messages.
bool isSlow();

// Returns a path under tests/ in the source tree, or under PIXELCRYPT_TEST_DATA.
std::filesystem::path testFile(const std::string& name);
// Returns a path under that folder's data/.
std::filesystem::path dataFile(const std::string& name);
// Returns a path under the folder of public vectors, PIXELCRYPT_TEST_VECTORS. Skips the suite if it is not
// there.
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
