// A cuda engine whose device runs out of memory, or is lost.
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include "api/handles.h"
#include "cuda/kernels.h"
#include "cuda/runtime.h"
#include "tests/support/clip.h"
#include "tests/support/sandbox.h"
#include "tests/support/vector.h"
#include "vault/engine/cuda/engine.h"

namespace pxc::test {
namespace {

// Turns a hang into a failure.
class TimeLimit : public NonCopyable {
 public:
  TimeLimit() { alarm(120); }
  ~TimeLimit() override { alarm(0); }
};

// A batch of copies of one message in host memory. It is not in place, so it can be decrypted again.
class Decryption : public NonCopyable {
 public:
  Decryption(pxc_engine* on, const char* cipher, size_t size, size_t count)
      : engine_(on),
        vector_(Vector::make(cipherNamed(cipher), size, 1)),
        key_(importKey(on, cipher, vector_.secret)),
        outputs_(count, Bytes(size)) {
    for (const Bytes& output : outputs_)
      messages_.push_back(
          vector_.message(key_, hostMemory(vector_.ciphertext), hostMemory(output), vector_.tag));
  }

  std::string name() const {
    return fmt::format("{} of {} bytes in {}", outputs_.size(), vector_.plaintext.size(), vector_.cipher);
  }
  pxc_status run() { return pxc_decrypt(engine_, messages_.data(), messages_.size(), nullptr); }
  pxc_status runAfresh() {
    for (Bytes& output : outputs_) std::ranges::fill(output, 0xa5);
    return run();
  }
  bool isRight() const { return std::ranges::count(outputs_, vector_.plaintext) == std::ssize(outputs_); }
  // This checks only the first message.
  bool isZeroed() const { return outputs_[0] == Bytes(outputs_[0].size()); }

 private:
  pxc_engine* engine_;
  Vector vector_;
  KeyHandle key_;
  std::vector<Bytes> outputs_;
  std::vector<pxc_message> messages_;
};

// One decryption for each path by which work reaches the device.
struct Decryptions {
  explicit Decryptions(pxc_engine* on)
      : staged(on, "aes-128-gcm", 100, 1),
        pipelinedInOrder(on, "aes-128-gcm", 40 * kMiB, 1),
        pipelinedInParallel(on, "aes-128-ctr", 40 * kMiB, 1),
        shared(on, "aes-128-gcm", 100, 20000) {}

  std::array<Decryption*, 4> all() { return {&staged, &pipelinedInOrder, &pipelinedInParallel, &shared}; }
  void checkAllWork() {
    for (Decryption* decryption : all()) {
      const pxc_status status = decryption->runAfresh();
      CHECK_MESSAGE(status == PXC_OK, decryption->name(), ": ", std::string(pxc_error_message()));
      CHECK_MESSAGE(decryption->isRight(), decryption->name());
    }
  }

  Decryption staged;
  Decryption pipelinedInOrder;
  Decryption pipelinedInParallel;
  Decryption shared;
};

void expectFailure(pxc_status wanted, const std::string& name, pxc_status found) {
  CHECK_MESSAGE(found == wanted, name, ": ", std::string(pxc_error_message()));
}

// Makes objects and keeps them, until that fails.
template <typename Handle, typename Make>
pxc_status createUntilFailure(std::vector<Handle>& kept, Make make) {
  return statusOf([&] {
    for (int i = 0; i < 100000; ++i) kept.push_back(make());
  });
}

// Takes all the device's memory that is free, from the largest pieces down.
void takeFreeMemory(pxc_engine* owner, std::vector<BufferHandle>& kept) {
  for (uint64_t size = 64 * kGiB; size >= 256; size /= 2) {
    const pxc_status status = createUntilFailure(kept, [&] { return createBuffer(owner, size); });
    REQUIRE_MESSAGE(status == PXC_ERROR_OUT_OF_MEMORY, size, " bytes: ", std::string(pxc_error_message()));
  }
}

void startAndStopVault() {
  cuda::startVault({randomBytes(kMasterKeySize, 1)}, cuda::GpuUse::Exclusive, std::chrono::seconds(20))
      ->checkAlive();
}

// The device is named, so that a second GPU cannot stand in for the first.
pxc_status openAnotherEngine() {
  const pxc_engine_options options{sizeof options, "cuda", nullptr, nullptr, 1};
  return statusOf([&] { create<EngineHandle>(pxc_engine_create, &options); });
}

// Any kernel that reads from address 0 would do, and this one is at hand.
void loseDevice() {
  cuda::check(cuda::launchKeySetup(nullptr, nullptr, cudaStreamPerThread), "start a kernel");
  REQUIRE(cudaStreamSynchronize(cudaStreamPerThread) != cudaSuccess);
}

void checkNoTextIsStaged(pxc_engine* on) {
  Backend& backend = *on->engine->backend;
  for (const ByteView pinned : {backend.staging().host, backend.transferStaging(1).host})
    CHECK(std::count(pinned.begin(), pinned.end(), 0) == pinned.size());
}

void checkDecryptionsAreLost(Decryptions& decryptions) {
  for (Decryption* decryption : decryptions.all())
    expectFailure(PXC_ERROR_DEVICE, decryption->name(), decryption->runAfresh());
  CHECK(decryptions.staged.isZeroed());
  CHECK(decryptions.pipelinedInOrder.isZeroed());
}

}  // namespace

TEST_CASE("a full device gives errors, and works again once it has room" *
          doctest::test_suite("cuda/failure:exhaustion")) {
  if (!onDiscreteGpu()) skipSuite("filling this device would fill the system's memory");
  const TimeLimit limit;
  const EngineHandle fresh = createEngine("cuda");
  Decryptions decryptions(fresh.get());
  const Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 100, 2);
  const KeyHandle key = importKey(fresh.get(), "aes-128-gcm", vector.secret);
  const pxc_stream_options options{sizeof options, PXC_ENCRYPT, vector.iv.data(), vector.iv.size()};
  {
    std::vector<BufferHandle> taken;
    // A call that fails may free some memory, so the device is filled again before each.
    const auto whenFull = [&](const std::function<pxc_status()>& call) {
      takeFreeMemory(engine(), taken);
      return call();
    };
    const auto expectNoRoom = [&](const std::string& name, const std::function<pxc_status()>& call) {
      expectFailure(PXC_ERROR_OUT_OF_MEMORY, name, whenFull(call));
    };
    std::vector<KeyHandle> keys;
    std::vector<StreamHandle> streams;
    expectNoRoom("a buffer", [&] { return statusOf([&] { createBuffer(fresh.get(), kMiB); }); });
    expectNoRoom("threads of a batch", [&] { return decryptions.shared.run(); });
    expectNoRoom("streams", [&] {
      return createUntilFailure(streams,
                                [&] { return create<StreamHandle>(pxc_stream_begin, key.get(), &options); });
    });
    streams.clear();
    expectNoRoom("keys", [&] {
      return createUntilFailure(keys, [&] { return importKey(fresh.get(), nullptr, vector.secret); });
    });
    keys.clear();
    expectNoRoom("the vault", [] { return statusOf(startAndStopVault); });
    expectFailure(PXC_ERROR_UNAVAILABLE, "an engine", whenFull(openAnotherEngine));
    CHECK(std::string_view(pxc_error_message()).ends_with("out of memory"));

    // Whether these need memory depends on the driver. The key's cipher has kernels that are not loaded yet.
    for (Decryption* decryption : decryptions.all()) {
      const pxc_status status = whenFull([&] { return decryption->runAfresh(); });
      if (status != PXC_OK) expectFailure(PXC_ERROR_OUT_OF_MEMORY, decryption->name(), status);
      if (status == PXC_OK) CHECK_MESSAGE(decryption->isRight(), decryption->name());
    }
    const pxc_status status =
        whenFull([&] { return statusOf([&] { importKey(fresh.get(), "chacha20-poly1305", Bytes(32)); }); });
    if (status != PXC_OK) expectFailure(PXC_ERROR_OUT_OF_MEMORY, "a first key", status);
  }

  decryptions.checkAllWork();
  checkNoTextIsStaged(fresh.get());
  Decryption loadedLate(fresh.get(), "chacha20-poly1305", 100, 1);
  CHECK((loadedLate.run() == PXC_OK && loadedLate.isRight()));
  std::deque<Decryption> manyKeys;
  for (int i = 0; i < 200; ++i) manyKeys.emplace_back(fresh.get(), "aes-128-gcm", 100, 1);
  CHECK((manyKeys.back().run() == PXC_OK && manyKeys.back().isRight()));
  CHECK(openAnotherEngine() == PXC_OK);
  startAndStopVault();
}

// A process cannot use CUDA again after losing the device, so each case of the child suite gets its own.
TEST_CASE("a lost device gives errors, and all can still be destroyed" *
          doctest::test_suite("cuda/failure")) {
  engine();
  closeEngine();
  const Sandbox sandbox;
  for (const char* moment : {"before", "between", "during"}) {
    sandbox.must(fmt::format(
        "timeout 150 cuda-tests --no-skip --test-suite=cuda/failure:child --test-case='{} *'", moment));
  }
}

TEST_CASE("before the engine has threads or their memory" * doctest::test_suite("cuda/failure:child") *
          doctest::skip()) {
  const TimeLimit limit;
  Decryptions decryptions(engine());
  loseDevice();
  checkDecryptionsAreLost(decryptions);
  expectFailure(PXC_ERROR_UNAVAILABLE, "an engine", openAnotherEngine());
  const pxc_status vault = statusOf(startAndStopVault);
  CHECK((vault == PXC_ERROR_DEVICE || vault == PXC_ERROR_UNAVAILABLE));
}

TEST_CASE("between calls of every kind" * doctest::test_suite("cuda/failure:child") * doctest::skip()) {
  const TimeLimit limit;
  Decryptions decryptions(engine());
  decryptions.checkAllWork();
  const Vector tagged = Vector::make(cipherNamed("aes-128-gcm"), 100, 2);
  const Vector chained = Vector::make(cipherNamed("aes-128-cbc"), 96, 3);
  const Vector counted = Vector::make(cipherNamed("aes-128-ctr"), 100, 4);
  const KeyHandle parent = importKey(engine(), nullptr, tagged.secret);
  const KeyHandle key = counted.key();
  const OnDevice buffer{Bytes(100)};
  const cuda::DeviceBuffer callers(100);
  const cuda::Stream callersStream = cuda::makeStream();
  const std::array encrypting = {tagged.begin(PXC_ENCRYPT), tagged.begin(PXC_ENCRYPT),
                                 chained.begin(PXC_ENCRYPT), chained.begin(PXC_ENCRYPT, 0)};
  const std::array decrypting = {tagged.begin(PXC_DECRYPT), tagged.begin(PXC_DECRYPT)};
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  const Bytes preamble = clip.sender.preamble().serialise();
  const Bytes sealed = clip.sender.seal(kAudioTrack, {}, tagged.plaintext);

  Bytes text(200);
  Bytes tag(16);
  Bytes noTag;
  const pxc_memory host = pxc_host_memory(text.data(), 100);
  const pxc_memory own = pxc_cuda_memory(callers.memory().pointer(), 100);
  const pxc_call_options queued{sizeof queued, callersStream.get()};
  const pxc_stream_options streamOptions{sizeof streamOptions, PXC_ENCRYPT, counted.iv.data(),
                                         counted.iv.size()};
  pxc_message inBuffer = counted.message(key, buffer.all(), buffer.all(), noTag);
  pxc_message inOwn = counted.message(key, own, own, noTag);
  REQUIRE(pxc_encrypt(engine(), &inOwn, 1, &queued) == PXC_OK);

  loseDevice();
  const auto lost = std::bind_front(expectFailure, PXC_ERROR_DEVICE);
  pxc_buffer* noBuffer = nullptr;
  pxc_key* noKey = nullptr;
  pxc_stream* noStream = nullptr;
  pxc_receiver* noReceiver = nullptr;
  lost("a buffer", pxc_buffer_create(engine(), 100, &noBuffer));
  lost("a copy up", pxc_copy(engine(), buffer.all(), host));
  lost("a copy down", pxc_copy(engine(), host, buffer.all()));
  lost("a copy across", pxc_copy(engine(), own, buffer.all()));
  lost("a key", pxc_key_import(engine(), "aes-128-gcm", tagged.secret.data(), 16, &noKey));
  lost("a first key", pxc_key_import(engine(), "chacha20", text.data(), 32, &noKey));
  lost("a derived key", pxc_key_derive(parent.get(), nullptr, nullptr, 0, nullptr, 0, &noKey));
  lost("a message in a buffer", pxc_encrypt(engine(), &inBuffer, 1, nullptr));
  lost("a queued message", pxc_encrypt(engine(), &inOwn, 1, &queued));
  lost("begin", pxc_stream_begin(key.get(), &streamOptions, &noStream));
  lost("update", pxc_stream_update(encrypting[0].get(), host, host, nullptr));
  lost("finish", pxc_stream_finish(encrypting[1].get(), {}, nullptr, tag.data(), tag.size()));
  lost("update of blocks", pxc_stream_update(encrypting[2].get(), host, hostMemory(text), nullptr));
  lost("finish with padding", pxc_stream_finish(encrypting[3].get(), host, nullptr, nullptr, 0));
  lost("authenticate", pxc_stream_authenticate(decrypting[0].get(), host));
  lost("verify", pxc_stream_verify(decrypting[1].get(), tag.data(), tag.size()));
  lost("a receiver", pxc_receiver_create(parent.get(), preamble.data(), preamble.size(), &noReceiver));
  lost("check", pxc_receiver_check(receiver.get(), kAudioTrack, sealed.data(), sealed.size(), nullptr));
  lost("read", pxc_receiver_read(receiver.get(), kAudioTrack, sealed.data(), sealed.size(), host, nullptr));
  CHECK((noBuffer == nullptr && noKey == nullptr && noStream == nullptr && noReceiver == nullptr));
  CHECK(pxc_stream_update(encrypting[0].get(), host, host, nullptr) == PXC_ERROR_STATE);
  checkDecryptionsAreLost(decryptions);
  checkNoTextIsStaged(engine());
}

TEST_CASE("during calls that use threads" * doctest::test_suite("cuda/failure:child") * doctest::skip()) {
  const TimeLimit limit;
  engine();
  // Each has an engine to itself, so that all are at work when the fault comes.
  constexpr size_t kWays = 4;
  std::vector<EngineHandle> engines;
  std::deque<Decryptions> decryptions;
  for (size_t way = 0; way < kWays; ++way)
    decryptions.emplace_back(engines.emplace_back(createEngine("cuda")).get()).checkAllWork();

  std::vector<std::future<pxc_status>> failures;
  for (size_t way = 0; way < kWays; ++way) {
    failures.push_back(std::async(std::launch::async, [decryption = decryptions[way].all()[way]] {
      pxc_status status = PXC_OK;
      while (status == PXC_OK) status = decryption->run();
      return status;
    }));
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  for (const auto& failure : failures)
    CHECK(failure.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
  loseDevice();

  for (size_t way = 0; way < kWays; ++way) {
    CHECK_MESSAGE(failures[way].get() == PXC_ERROR_DEVICE, decryptions[way].all()[way]->name());
    checkNoTextIsStaged(engines[way].get());
  }
  CHECK(decryptions[0].staged.isZeroed());
  CHECK(decryptions[1].pipelinedInOrder.isZeroed());
}

}  // namespace pxc::test
