// Batches that are long enough to be shared among threads.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/parallel.h"
#include "tests/support/mock_gpu.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

constexpr size_t kCount = 6500;
constexpr size_t kKinds = 11;

// A slice is left in flight only if none of its messages is in host memory or has associated data.
bool isOnHost(size_t message) { return message % 7 == 0 && message / 500 == 11; }
bool hasAad(size_t message) { return message % 3 == 0 && message / 500 == 12; }

// The messages that are not in host memory are in one buffer.
struct LongBatch {
  explicit LongBatch(const Cipher& cipher) {
    for (size_t i = 0; i < 2 * kKinds; ++i) {
      const size_t kind = i % kKinds;
      vectors.push_back(Vector::make(cipher, 1 + kind * kind * (onDiscreteGpu() ? 97 : 1), i));
      if (i < kKinds) vectors.back().aad.clear();
      vectors.back().answer();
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
          isOnHost(i) ? pxc_host_memory(&host[starts[i]], size) : device->at(starts[i], size);
      messages.push_back(vectorOf(i).message(keys[indexOf(i)], text, text, tags[i]));
    }
  }

  // Neighbours are in pairs of one shape.
  static size_t indexOf(size_t i) { return i / 2 % kKinds + (hasAad(i) ? kKinds : 0); }
  const Vector& vectorOf(size_t i) const { return vectors[indexOf(i)]; }
  pxc_status run(decltype(pxc_encrypt) function) {
    return function(engine(), messages.data(), kCount, &kUnpadded);
  }

  // The messages whose bytes are not those of their vector.
  std::vector<size_t> differingFrom(Bytes Vector::*text) const {
    const Bytes onDevice = device->read();
    std::vector<size_t> differing;
    for (size_t i = 0; i < kCount; ++i) {
      const Bytes& wanted = vectorOf(i).*text;
      if (!std::equal(wanted.begin(), wanted.end(), &(isOnHost(i) ? host : onDevice)[starts[i]]))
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
  // This one has the shape of the message before it.
  batch.messages[3001].output.offset += kGiB;
  CHECK(batch.run(pxc_decrypt) == PXC_ERROR_ARGUMENT);
  batch.messages[3001].output.offset -= kGiB;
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

TEST_CASE("messages of whole and partial rows, under keys that repeat and change") {
  // On a GPU these make tasks of one row, of a few, and of more than one pass of rows.
  const std::vector<size_t> sizes =
      onDiscreteGpu() ? std::vector{kMiB / 4, 3 * kMiB, 11 * kMiB} : std::vector{8 * kKiB};
  for (const char* name : {"aes-128-ctr", "aes-128-gcm", "aes-256-gcm", "chacha20-poly1305"}) {
    for (const size_t size : sizes) {
      const Cipher& cipher = cipherNamed(name);
      constexpr size_t kMessages = 25;
      std::vector<Vector> vectors;
      std::vector<KeyHandle> keys;
      Bytes plaintexts;
      Bytes ciphertexts;
      for (size_t i = 0; i < kMessages; ++i) {
        Vector& vector =
            vectors.emplace_back(Vector::make(cipher, size + i % 3 * 4112 + (i + 1) / kMessages, i));
        vector.secret = vectors[i / 10 * 10].secret;
        if (cipher.mode == Mode::Gcm && i % 2 == 0)
          vector.iv.push_back(1);  // its counter then starts anywhere
        vector.answer();
        if (i % 10 == 0) keys.push_back(vector.key());
        append(plaintexts, vector.plaintext);
        append(ciphertexts, vector.ciphertext);
      }
      const OnDevice device(plaintexts);
      std::vector<Bytes> tags(kMessages, Bytes(vectors[0].tag.size()));
      std::vector<pxc_message> messages;
      for (size_t i = 0, at = 0; i < kMessages; at += vectors[i++].plaintext.size()) {
        const pxc_memory text = device.at(at, vectors[i].plaintext.size());
        messages.push_back(vectors[i].message(keys[i / 10], text, text, tags[i]));
      }
      INFO(std::string(name), " on messages of about ", size);
      REQUIRE(pxc_encrypt(engine(), messages.data(), kMessages, nullptr) == PXC_OK);
      CHECK((device.read() == ciphertexts));
      for (size_t i = 0; i < kMessages; ++i) CHECK(tags[i] == vectors[i].tag);
      REQUIRE(pxc_decrypt(engine(), messages.data(), kMessages, nullptr) == PXC_OK);
      CHECK((device.read() == plaintexts));
    }
  }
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

TEST_CASE("a device that fails in a batch leaves no unverified plaintext" *
          doctest::test_suite("engine/batch:failure")) {
  for (const int submissions : {1, 9, 20}) {
    LongBatch batch(cipherNamed("aes-128-gcm"));
    for (pxc_message& message : batch.messages) message.status = PXC_ERROR_STATE;
    submissionsUntilFailure = submissions;
    CHECK(batch.run(pxc_decrypt) == PXC_ERROR_DEVICE);
    const std::vector<size_t> withheld = batch.differingFrom(&Vector::plaintext);
    CHECK(withheld.size() >= 256);
    for (size_t i = 0; i < kCount; ++i)
      REQUIRE((batch.messages[i].status == PXC_OK) != std::ranges::binary_search(withheld, i));
  }
}

}  // namespace pxc::test
