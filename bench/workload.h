// Times one long message in device memory, and checks it against OpenSSL.
#pragma once

#include "bench/run.h"
#include "engine/cipher.h"

namespace pxc::bench {

// Random plaintext on the device, and room for as much again. Rates are in GB/s.
class Workload {
 public:
  Workload(const Run& run, pxc_engine* engine, uint64_t size, int repeats = 15);

  double copyRate();
  double encryptRate(const Cipher& cipher);
  // Decrypts the output of encryptRate(). The plaintext is overwritten first, and must be restored.
  double decryptRate();
  // ECB, CBC and XTS decrypt any bytes, so OpenSSL must turn the output into the input again.
  double blockDecryptRate(const Cipher& cipher);

 private:
  pxc_memory all(const BufferHandle& buffer) const { return pxc_buffer_memory(buffer.get(), 0, size_); }
  double rateOf(const std::function<void()>& action) const;
  // The key and the IV are new, so no earlier work can pass the check.
  double rateOfFreshCalls(const Cipher& cipher, decltype(pxc_encrypt) function);
  void call(decltype(pxc_encrypt) function, const BufferHandle& from, const BufferHandle& to);
  void forEachChunk(const std::function<void(uint64_t, Bytes&)>& action) const;
  // `convert` takes a chunk of the random input and of the buffer, and must leave them equal.
  void requireMatch(const BufferHandle& buffer, const std::function<void(Bytes&, Bytes&)>& convert) const;

  const Run& run_;
  pxc_engine* engine_;
  uint64_t size_;
  int repeats_;
  BufferHandle input_;
  BufferHandle output_;
  Bytes secret_;
  KeyHandle key_;
  Bytes iv_;
  Bytes tag_;
  uint64_t calls_ = 0;
};

}  // namespace pxc::bench
