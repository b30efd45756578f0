// Measures calls other than one long message in device memory.
#include <algorithm>

#include "bench/cuda/bare_transfer.h"
#include "bench/limits.h"
#include "bench/suites.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr int kRepeats = 9;

void requireOpenSsls(bool equal) {
  if (!equal) fail(PXC_ERROR_DEVICE, "the output differs from OpenSSL's");
}

// Each message has a key of its own.
double batchRate(const Run& run, pxc_engine* engine, uint64_t size) {
  constexpr uint64_t kMessageSize = 16 * kKiB;
  const uint64_t count = size / kMessageSize;
  const Bytes secrets = reference::randomBytes(16 * count, 1);
  const Bytes ivs = reference::randomBytes(12 * count, 2);
  Bytes text = reference::randomBytes(size, 3);
  Bytes tags(16 * count);
  const BufferHandle input = createBuffer(engine, size);
  const BufferHandle output = createBuffer(engine, size);
  checkStatus(pxc_copy(engine, pxc_buffer_memory(input.get(), 0, size), hostMemory(text)));
  std::vector<KeyHandle> keys;
  std::vector<pxc_message> messages;
  for (uint64_t i = 0; i < count; ++i) {
    keys.push_back(importKey(engine, "aes-128-gcm", ByteView(secrets).subspan(16 * i, 16)));
    messages.push_back({sizeof(pxc_message), keys.back().get(), &ivs[12 * i], 12, nullptr, 0, &tags[16 * i],
                        16, pxc_buffer_memory(input.get(), i * kMessageSize, kMessageSize),
                        pxc_buffer_memory(output.get(), i * kMessageSize, kMessageSize)});
  }
  const double seconds =
      run.medianSeconds(kRepeats, [&] { checkStatus(pxc_encrypt(engine, messages.data(), count, nullptr)); });

  Bytes result(size);
  checkStatus(pxc_copy(engine, hostMemory(result), pxc_buffer_memory(output.get(), 0, size)));
  for (uint64_t i = 0; i < count; ++i) {
    reference::Encryptor expected("aes-128-gcm", ByteView(secrets).subspan(16 * i, 16),
                                  ByteView(ivs).subspan(12 * i, 12));
    expected.update(MutableBytes(text).subspan(i * kMessageSize, kMessageSize));
    requireOpenSsls(expected.finish() == Bytes(&tags[16 * i], &tags[16 * i] + 16));
  }
  requireOpenSsls(text == result);
  return gigabytesPerSecond(size, seconds);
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
  if (const std::string name = backend + "/aes-128-gcm/batch-16k"; run.wants(name))
    run.report({name, batchRate(run, engine, size), "GB/s"}, {openSslRate(run, "aes-128-gcm")});
}

}  // namespace pxc::bench
