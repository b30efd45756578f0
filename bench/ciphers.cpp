#include "bench/limits.h"
#include "bench/reference.h"
#include "bench/suites.h"

namespace pxc::bench {
namespace {

constexpr int kRepeats = 15;
constexpr uint64_t kChunkSize = 32 * kMiB;

// Random plaintext on the device, and room for as much again.
class Workload {
 public:
  Workload(const Run& run, pxc_engine* engine)
      : run_(run),
        engine_(engine),
        size_(run.sizeFor(engine)),
        input_(createBuffer(engine, size_)),
        output_(createBuffer(engine, size_)) {
    forEachChunk([&](uint64_t at, Bytes& text) {
      checkStatus(pxc_copy(engine_, pxc_buffer_memory(input_.get(), at, text.size()), hostMemory(text)));
    });
  }

  double copyRate() {
    return rateOf([&] { checkStatus(pxc_copy(engine_, all(output_), all(input_))); });
  }

  // Each call has a new IV, so only the last call's own work can pass the check.
  double encryptRate(const Cipher& cipher) {
    secret_ = reference::randomBytes(cipher.keySize, cipher.keySize);
    key_ = importKey(engine_, cipher.name, secret_);
    tag_.resize(cipher.authenticated ? 16 : 0);
    const double rate = rateOf([&] {
      iv_ = reference::randomBytes(cipher.authenticated ? 12 : 16, ++calls_);
      call(pxc_encrypt, input_, output_);
    });
    reference::Encryptor expected(cipher.name, secret_, iv_);
    requireHolds(output_, [&](Bytes& text) { expected.update(text); });
    if (expected.finish() != tag_) fail(PXC_ERROR_DEVICE, "the {} tag differs from OpenSSL's", cipher.name);
    return rate;
  }

  // Of what encryptRate left. The plaintext is overwritten first, and has to come back.
  double decryptRate() {
    checkStatus(pxc_copy(engine_, all(input_), all(output_)));
    const double rate = rateOf([&] { call(pxc_decrypt, output_, input_); });
    requireHolds(input_, [](Bytes& /*plaintext*/) {});
    return rate;
  }

 private:
  pxc_memory all(const BufferHandle& buffer) const { return pxc_buffer_memory(buffer.get(), 0, size_); }
  double rateOf(const std::function<void()>& action) const {
    return gigabytesPerSecond(size_, run_.medianSeconds(kRepeats, action));
  }

  void call(decltype(pxc_encrypt) function, const BufferHandle& from, const BufferHandle& to) {
    pxc_message message{sizeof message, key_.get(),  iv_.data(), iv_.size(), nullptr, 0,
                        tag_.data(),    tag_.size(), all(from),  all(to)};
    checkStatus(function(engine_, &message, 1, nullptr));
  }

  void forEachChunk(const std::function<void(uint64_t, Bytes&)>& action) const {
    for (uint64_t at = 0; at < size_; at += kChunkSize) {
      Bytes plaintext = reference::randomBytes(std::min(kChunkSize, size_ - at), at);
      action(at, plaintext);
    }
  }

  void requireHolds(const BufferHandle& buffer, const std::function<void(Bytes&)>& fromPlaintext) const {
    Bytes found;
    forEachChunk([&](uint64_t at, Bytes& text) {
      fromPlaintext(text);
      found.resize(text.size());
      checkStatus(pxc_copy(engine_, hostMemory(found), pxc_buffer_memory(buffer.get(), at, found.size())));
      if (found != text)
        fail(PXC_ERROR_DEVICE, "the output differs from OpenSSL's, in the {} bytes from {}", found.size(),
             at);
    });
  }

  const Run& run_;
  pxc_engine* engine_;
  uint64_t size_;
  BufferHandle input_;
  BufferHandle output_;
  Bytes secret_;
  KeyHandle key_;
  Bytes iv_;
  Bytes tag_;
  uint64_t calls_ = 0;
};

}  // namespace

void measureCiphers(Run& run, const char* backend) {
  if (!run.wantsAnyOf(backend)) return;
  const EngineHandle engine = run.open(backend, backend);
  if (!engine) return;
  Workload workload(run, engine.get());
  const Result copy = run.once(fmt::format("{}/copy", backend), "GB/s", [&] { return workload.copyRate(); });
  Run::print(copy, {busRate(run, backend, true), busRate(run, backend, false)});

  for (const Cipher& cipher : allCiphers()) {
    const std::string name = fmt::format("{}/{}", backend, cipher.name);
    const bool decrypt = cipher.authenticated && run.wants(name + "/decrypt");
    if (!run.wants(name) && !decrypt) continue;
    const std::vector<Result> beside = {openSslRate(run, cipher.name), copy};
    run.report({name, workload.encryptRate(cipher), "GB/s"}, beside);
    if (decrypt) run.report({name + "/decrypt", workload.decryptRate(), "GB/s"}, beside);
  }
}

}  // namespace pxc::bench
