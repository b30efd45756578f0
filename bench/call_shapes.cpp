// Measures calls other than one long message in device memory.
#include <sched.h>

#include <algorithm>

#include "base/file.h"
#include "bench/cuda/bare_transfer.h"
#include "bench/limits.h"
#include "bench/suites.h"
#include "bench/workload.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr int kRepeats = 15;
constexpr int kShortRepeats = 31;

void requireOpenSsls(bool equal) {
  if (!equal) fail(PXC_ERROR_DEVICE, "the output differs from OpenSSL's");
}

// The messages take the keys in turn.
double batchRate(const Run& run, pxc_engine* engine, const Cipher& cipher, uint64_t size,
                 uint64_t messageSize, uint64_t keyCount) {
  const uint64_t count = size / messageSize;
  const Bytes secrets = reference::randomBytes(cipher.keySize * keyCount, 1);
  const auto secretOf = [&](uint64_t i) {
    return ByteView(secrets).subspan(i % keyCount * cipher.keySize, cipher.keySize);
  };
  const Bytes ivs = reference::randomBytes(12 * count, 2);
  Bytes text = reference::randomBytes(size, 3);
  Bytes tags(16 * count);
  const BufferHandle input = createBuffer(engine, size);
  const BufferHandle output = createBuffer(engine, size);
  checkStatus(pxc_copy(engine, pxc_buffer_memory(input.get(), 0, size), hostMemory(text)));
  std::vector<KeyHandle> keys;
  std::vector<pxc_message> messages;
  for (uint64_t i = 0; i < count; ++i) {
    if (i < keyCount) keys.push_back(importKey(engine, cipher.name, secretOf(i)));
    messages.push_back({sizeof(pxc_message), keys[i % keyCount].get(), &ivs[12 * i], 12, nullptr, 0,
                        &tags[16 * i], 16, pxc_buffer_memory(input.get(), i * messageSize, messageSize),
                        pxc_buffer_memory(output.get(), i * messageSize, messageSize)});
  }
  const double seconds =
      run.medianSeconds(kRepeats, [&] { checkStatus(pxc_encrypt(engine, messages.data(), count, nullptr)); });

  Bytes result(size);
  checkStatus(pxc_copy(engine, hostMemory(result), pxc_buffer_memory(output.get(), 0, size)));
  for (uint64_t i = 0; i < count; ++i) {
    reference::Encryptor expected(cipher.name, secretOf(i), ByteView(ivs).subspan(12 * i, 12));
    expected.update(MutableBytes(text).subspan(i * messageSize, messageSize));
    requireOpenSsls(expected.finish() == Bytes(&tags[16 * i], &tags[16 * i] + 16));
  }
  requireOpenSsls(text == result);
  return gigabytesPerSecond(size, seconds);
}

// Keeps the calling thread, and the threads that it starts, to two of its cores.
class TwoCores : public NonCopyable {
 public:
  TwoCores() {
    if (sched_getaffinity(0, sizeof usual_, &usual_) != 0) failSystem("find", "the benchmark's cores");
    cpu_set_t two = usual_;
    for (int core = CPU_SETSIZE - 1; CPU_COUNT(&two) > 2; --core) CPU_CLR(core, &two);
    if (sched_setaffinity(0, sizeof two, &two) != 0) failSystem("limit", "the benchmark's cores");
  }
  ~TwoCores() override { sched_setaffinity(0, sizeof usual_, &usual_); }

 private:
  cpu_set_t usual_{};
};

// The engine is a new one, since an engine's threads keep the cores that they started with.
double chunkRate(const Run& run, const std::string& backend, const Cipher& cipher, uint64_t size) {
  const TwoCores cores;
  const EngineHandle engine = createEngine(backend.c_str(), nullptr, nullptr, PXC_ALLOW_UNPROTECTED);
  return batchRate(run, engine.get(), cipher, size, 64 * kKiB, 1);
}

// One long message is the limit of every other shape.
Result longMessageRate(Run& run, pxc_engine* engine, const std::string& name, const Cipher& cipher) {
  return run.once(name, "GB/s",
                  [&] { return Workload(run, engine, run.sizeFor(engine)).encryptRate(cipher); });
}

double rateBetween(const Run& run, pxc_engine* engine, const Cipher& cipher, MutableBytes text,
                   MutableBytes result) {
  const Bytes secret = reference::randomBytes(cipher.keySize, 1);
  const KeyHandle key = importKey(engine, cipher.name, secret);
  Bytes tag(cipher.authenticated ? kMaxTagSize : 0);
  Bytes iv;
  uint64_t calls = 0;
  const double seconds = run.medianSeconds(kRepeats, [&] {
    iv = reference::randomBytes(cipher.defaultIvSize(), ++calls);
    pxc_message message{sizeof message, key.get(),  iv.data(),        iv.size(),         nullptr, 0,
                        tag.data(),     tag.size(), hostMemory(text), hostMemory(result)};
    checkStatus(pxc_encrypt(engine, &message, 1, nullptr));
  });
  reference::Encryptor expected(cipher.name, secret, iv);
  expected.update(text);
  requireOpenSsls(std::ranges::equal(text, result) && tag == expected.finish());
  return gigabytesPerSecond(text.size(), seconds);
}

double pinnedRate(const Run& run, pxc_engine* engine, const Cipher& cipher, uint64_t size) {
  const std::shared_ptr<uint8_t> text = cuda::pinnedMemory(size);
  const std::shared_ptr<uint8_t> result = cuda::pinnedMemory(size);
  std::ranges::copy(reference::randomBytes(size, 2), text.get());
  return rateBetween(run, engine, cipher, {text.get(), size}, {result.get(), size});
}

}  // namespace

double hostRate(const Run& run, pxc_engine* engine, const Cipher& cipher, uint64_t size) {
  Bytes text = reference::randomBytes(size, 2);
  Bytes result(size);
  return rateBetween(run, engine, cipher, text, result);
}

void measureCallShapes(Run& run, pxc_engine* engine) {
  const std::string backend = query(pxc_engine_get_info, engine).backend;
  if (backend == "gl") return;
  const uint64_t size = std::min(run.sizeFor(engine), kGiB);
  if (const std::string name = backend + "/aes-128-ctr/host"; run.wants(name)) {
    const Result bus = backend == "cuda" ? cudaTwoWayRate(run) : busRate(run, "vk", true);
    run.report({name, hostRate(run, engine, cipherNamed("aes-128-ctr"), size), "GB/s"},
               {openSslRate(run, "aes-128-ctr"), bus});
  }
  if (const char* name = "cuda/aes-128-ctr/host-pinned"; backend == "cuda" && run.wants(name))
    run.report({name, pinnedRate(run, engine, cipherNamed("aes-128-ctr"), size), "GB/s"},
               {cudaTwoWayRate(run)});
  const auto measure = [&](const char* cipherName, const char* shape, const auto& rateOf) {
    const Cipher& cipher = cipherNamed(cipherName);
    const std::string name = fmt::format("{}/{}", backend, cipherName);
    if (!run.wants(name + shape)) return;
    run.report({name + shape, rateOf(cipher), "GB/s"},
               {openSslRate(run, cipherName), longMessageRate(run, engine, name, cipher)});
  };
  for (const char* name : {"aes-128-ctr", "aes-128-gcm"}) {
    measure(name, "/16m", [&](const Cipher& cipher) {
      return Workload(run, engine, std::min(size, 16 * kMiB), kShortRepeats).encryptRate(cipher);
    });
  }
  for (const char* name : {"aes-128-gcm", "chacha20-poly1305"})
    measure(name, "/chunks-64k", [&](const Cipher& cipher) { return chunkRate(run, backend, cipher, size); });
  measure("aes-128-gcm", "/batch-16k", [&](const Cipher& cipher) {
    return batchRate(run, engine, cipher, size, 16 * kKiB, size / (16 * kKiB));
  });
}

}  // namespace pxc::bench
