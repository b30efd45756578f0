// Batches that are long enough to be shared among threads.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/parallel.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

constexpr size_t kCount = 6500;

// Every seventh message is in host memory, and the rest are in one buffer.
struct LongBatch {
  explicit LongBatch(const Cipher& cipher) {
    for (size_t i = 0; i < 11; ++i) {
      vectors.push_back(Vector::make(cipher, 1 + i * i * (onDiscreteGpu() ? 97 : 1), i));
      keys.push_back(vectors.back().key());
    }
    for (size_t i = 0; i < kCount; ++i) {
      starts.push_back(host.size());
      append(host, vectorOf(i).ciphertext);
      tags.push_back(vectorOf(i).tag);
    }
    device.emplace(host);
    for (size_t i = 0; i < kCount; ++i) {
      const size_t size = vectorOf(i).ciphertext.size();
      const pxc_memory text =
          i % 7 == 0 ? pxc_host_memory(&host[starts[i]], size) : device->at(starts[i], size);
      messages.push_back(vectorOf(i).message(keys[i % keys.size()], text, text, tags[i]));
    }
  }

  const Vector& vectorOf(size_t i) const { return vectors[i % vectors.size()]; }
  pxc_status run(decltype(pxc_encrypt) function) {
    return function(engine(), messages.data(), kCount, &kUnpadded);
  }

  // The messages whose bytes are not those of their vector.
  std::vector<size_t> differingFrom(Bytes Vector::*text) const {
    const Bytes onDevice = device->read();
    std::vector<size_t> differing;
    for (size_t i = 0; i < kCount; ++i) {
      const Bytes& wanted = vectorOf(i).*text;
      if (!std::equal(wanted.begin(), wanted.end(), &(i % 7 == 0 ? host : onDevice)[starts[i]]))
        differing.push_back(i);
    }
    return differing;
  }

  std::vector<Vector> vectors;
  std::vector<KeyHandle> keys;
  std::vector<size_t> starts;
  Bytes host;
  std::optional<OnDevice> device;
  std::vector<Bytes> tags;
  std::vector<pxc_message> messages;
};

}  // namespace

TEST_SUITE_BEGIN("engine/batch");

TEST_CASE("a long batch gives OpenSSL's bytes both ways") {
  for (const char* cipher : {"aes-128-gcm", "aes-256-cbc", "chacha20-poly1305"}) {
    if (!onDiscreteGpu() && std::string_view(cipher) != "aes-256-cbc") continue;
    LongBatch batch(cipherNamed(cipher));
    REQUIRE(batch.run(pxc_decrypt) == PXC_OK);
    CHECK(batch.differingFrom(&Vector::plaintext).empty());
    for (Bytes& tag : batch.tags) std::ranges::fill(tag, 0);
    REQUIRE(batch.run(pxc_encrypt) == PXC_OK);
    CHECK(batch.differingFrom(&Vector::ciphertext).empty());
    for (size_t i = 0; i < kCount; ++i) REQUIRE(batch.tags[i] == batch.vectorOf(i).tag);
  }
}

TEST_CASE("a wrong message anywhere stops them all, and a forged one only itself") {
  LongBatch batch(cipherNamed("aes-128-gcm"));
  for (const size_t i : {4500, 6499}) batch.messages[i].tag_size = 3;
  CHECK(batch.run(pxc_decrypt) == PXC_ERROR_TAG_SIZE);
  CHECK(std::string_view(pxc_error_message()).starts_with("message 4500:"));
  CHECK(batch.differingFrom(&Vector::ciphertext).empty());

  const std::vector<size_t> forged = {7, 2047, 2048, 4500, 6499};
  for (const size_t i : forged) {
    batch.messages[i].tag_size = 16;
    batch.tags[i][0] ^= 1;
  }
  CHECK(batch.run(pxc_decrypt) == PXC_ERROR_AUTHENTICATION);
  CHECK(std::string_view(pxc_error_message()) == "5 of 6500 messages failed authentication");
  CHECK(batch.differingFrom(&Vector::plaintext) == forged);
  for (size_t i = 0; i < kCount; ++i)
    REQUIRE((batch.messages[i].status == PXC_OK) == (std::ranges::count(forged, i) == 0));
}

TEST_CASE("a stage of threads ends before the next starts, and the first failure is the one thrown") {
  Workers workers;
  std::atomic<size_t> first = 0;
  std::atomic<size_t> early = 0;
  const Job count = [&](size_t /*worker*/, size_t number) {
    if (number == 39) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ++first;
  };
  workers.run(4, 40, {count, [&](size_t /*worker*/, size_t /*number*/) { early += first < 40 ? 1 : 0; }});
  CHECK(first == 40);
  CHECK(early == 0);

  const Job failing = [](size_t /*worker*/, size_t number) {
    if (number == 2) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (number >= 2) fail(PXC_ERROR_LIMIT, "job {}", number);
  };
  CHECK_THROWS_WITH(workers.run(4, 40, {failing, count}), "job 2");
  CHECK(first == 40);
}

TEST_CASE("a child process can destroy workers that it inherited") {
  auto workers = std::make_unique<Workers>();
  workers->run(4, 4, {[](size_t /*worker*/, size_t /*number*/) {}});
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    workers.reset();
    _exit(0);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

TEST_SUITE_END();

}  // namespace pxc::test
