// Launches each kernel that the GPU uses, but few enough times for compute-sanitizer and the profiler.
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

void forEachMode(const std::function<void(const Cipher&)>& action) {
  for (const char* name : {"aes-128-ctr", "aes-128-gcm", "aes-128-ecb", "aes-256-xts", "aes-192-cbc",
                           "chacha20", "chacha20-poly1305"}) {
    if (canRun(name)) action(cipherNamed(name));
  }
}

}  // namespace

TEST_SUITE_BEGIN("cuda/kernel");

TEST_CASE("short tasks") {
  forEachMode([](const Cipher& cipher) {
    checkOnDevice(Vector::make(cipher, 5003, 1), 3, 9);
    std::vector<Vector> vectors;
    for (size_t i = 0; i < 20; ++i) vectors.push_back(Vector::make(cipher, 16 + 450 * i, i));
    checkAsBatch(vectors);
  });
}

TEST_CASE("short tasks of each scatter-gather kernel") {
  for (const char* variant :
       {"sg-1-hybrid", "sg-2-hybrid", "sg-4-hybrid", "sg-8-hybrid", "sg-1-hybrid-global",
        "sg-2-hybrid-global", "sg-4-hybrid-global", "sg-8-hybrid-global"}) {
    const VariantScope scope(variant);
    forEachMode([](const Cipher& cipher) { checkOnDevice(Vector::make(cipher, 1003, 1), 3, 9); });
  }
}

TEST_CASE("bulk tasks") {
  forEachMode([](const Cipher& cipher) {
    const size_t size = cipher.mode == Mode::Cbc ? 64 * kKiB : 64 * kMiB;
    checkOnDevice(Vector::make(cipher, size + 20017, 2));
  });
}

TEST_SUITE_END();

}  // namespace pxc::test
