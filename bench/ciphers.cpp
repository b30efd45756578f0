#include "api/handles.h"
#include "bench/limits.h"
#include "bench/reference.h"
#include "bench/suites.h"

namespace pxc::bench {
namespace {

constexpr uint64_t kChunkSize = 32 * kMiB;

// Random plaintext on the device, and room for as much again.
class Workload {
 public:
  Workload(const Run& run, pxc_engine* engine, uint64_t size, int repeats = 15)
      : run_(run),
        engine_(engine),
        size_(size),
        repeats_(repeats),
        input_(createBuffer(engine, size_)),
        output_(createBuffer(engine, size_)) {
    forEachChunk([&](uint64_t at, Bytes& text) {
      checkStatus(pxc_copy(engine_, pxc_buffer_memory(input_.get(), at, text.size()), hostMemory(text)));
    });
  }

  double copyRate() {
    return rateOf([&] { checkStatus(pxc_copy(engine_, all(output_), all(input_))); });
  }

  double encryptRate(const Cipher& cipher) {
    const double rate = rateOfFreshCalls(cipher, pxc_encrypt);
    reference::Encryptor expected(cipher.name, secret_, iv_);
    requireMatch(output_, [&](Bytes& input, Bytes& /*found*/) { expected.update(input); });
    if (expected.finish() != tag_) fail(PXC_ERROR_DEVICE, "the {} tag differs from OpenSSL's", cipher.name);
    return rate;
  }

  // Of what encryptRate left. The plaintext is overwritten first, and has to come back.
  double decryptRate() {
    checkStatus(pxc_copy(engine_, all(input_), all(output_)));
    const double rate = rateOf([&] { call(pxc_decrypt, output_, input_); });
    requireMatch(input_, [](Bytes& /*plaintext*/, Bytes& /*found*/) {});
    return rate;
  }

  // ECB, CBC and XTS decrypt any bytes, so OpenSSL must turn the output into the input again.
  double blockDecryptRate(const Cipher& cipher) {
    const double rate = rateOfFreshCalls(cipher, pxc_decrypt);
    reference::Encryptor inverse(cipher.name, secret_, iv_);
    requireMatch(output_, [&](Bytes& /*input*/, Bytes& found) { inverse.update(found); });
    return rate;
  }

 private:
  pxc_memory all(const BufferHandle& buffer) const { return pxc_buffer_memory(buffer.get(), 0, size_); }
  double rateOf(const std::function<void()>& action) const {
    return gigabytesPerSecond(size_, run_.medianSeconds(repeats_, action));
  }

  // The key and the IV are new, so no earlier work can pass the check.
  double rateOfFreshCalls(const Cipher& cipher, decltype(pxc_encrypt) function) {
    secret_ = reference::randomBytes(cipher.keySize, ++calls_);
    key_ = importKey(engine_, cipher.name, secret_);
    tag_.resize(cipher.authenticated ? 16 : 0);
    return rateOf([&] {
      iv_ = reference::randomBytes(cipher.usualIvSize(), ++calls_);
      call(function, input_, output_);
    });
  }

  void call(decltype(pxc_encrypt) function, const BufferHandle& from, const BufferHandle& to) {
    pxc_message message{sizeof message, key_.get(),  iv_.data(), iv_.size(), nullptr, 0,
                        tag_.data(),    tag_.size(), all(from),  all(to)};
    const pxc_call_options options{sizeof options, nullptr, PXC_NO_PADDING};
    checkStatus(function(engine_, &message, 1, &options));
  }

  void forEachChunk(const std::function<void(uint64_t, Bytes&)>& action) const {
    for (uint64_t at = 0; at < size_; at += kChunkSize) {
      Bytes plaintext = reference::randomBytes(std::min(kChunkSize, size_ - at), at);
      action(at, plaintext);
    }
  }

  // `convert` takes a chunk of the random input and of the buffer, and must leave them equal.
  void requireMatch(const BufferHandle& buffer, const std::function<void(Bytes&, Bytes&)>& convert) const {
    Bytes found;
    forEachChunk([&](uint64_t at, Bytes& text) {
      found.resize(text.size());
      checkStatus(pxc_copy(engine_, hostMemory(found), pxc_buffer_memory(buffer.get(), at, found.size())));
      convert(text, found);
      if (found != text)
        fail(PXC_ERROR_DEVICE, "the output differs from OpenSSL's, in the {} bytes from {}", found.size(),
             at);
    });
  }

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

}  // namespace

void measureCiphers(Run& run, const char* backend) {
  if (!run.wantsAnyOf(backend)) return;
  const EngineHandle engine = run.open(backend, backend);
  if (!engine) return;
  Workload workload(run, engine.get(), run.sizeFor(engine.get()));
  const Result copy = run.once(fmt::format("{}/copy", backend), "GB/s", [&] { return workload.copyRate(); });
  Run::print(copy, {busRate(run, backend, true), busRate(run, backend, false)});

  const Backend& device = *engine->engine->backend;
  for (const Cipher& cipher : allCiphers()) {
    const std::string name = fmt::format("{}/{}", backend, cipher.name);
    // A keystream cipher with no tag does the same work in both directions.
    const bool decrypt = (cipher.authenticated || cipher.invertsAes()) &&
                         device.supports(cipher, Direction::Decrypt) && run.wants(name + "/decrypt");
    const bool encrypt =
        device.supports(cipher, Direction::Encrypt) && (run.wants(name) || (decrypt && cipher.authenticated));
    if (encrypt) {
      // One message of CBC encryption has one thread.
      const double rate = cipher.mode == Mode::Cbc ? Workload(run, engine.get(), kMiB, 5).encryptRate(cipher)
                                                   : workload.encryptRate(cipher);
      run.report({name, rate, "GB/s"}, {openSslRate(run, cipher.name), copy});
    }
    if (!decrypt) continue;
    if (cipher.authenticated) {
      run.report({name + "/decrypt", workload.decryptRate(), "GB/s"}, {openSslRate(run, cipher.name), copy});
    } else {
      run.report({name + "/decrypt", workload.blockDecryptRate(cipher), "GB/s"}, {copy});
    }
  }
  measureCallShapes(run, engine.get());
}

void measureGlVariants(Run& run) {
  const Cipher& cipher = cipherNamed("aes-128-ctr");
  if (const char* name = "gl/aes-128-ctr/shader-es"; run.wants(name)) {
    if (const EngineHandle engine = run.open("gl/shader-es", "gl", "shader-es"))
      run.report({name, Workload(run, engine.get(), run.sizeFor(engine.get())).encryptRate(cipher), "GB/s"},
                 {});
  }
  // A driver may take seconds over a megabyte.
  if (const char* name = "gl/aes-128-ctr/fixed"; run.wants(name)) {
    if (const EngineHandle engine = run.open("gl/fixed", "gl", "fixed"))
      run.report({name, 1000 * Workload(run, engine.get(), 60 * kKiB, 3).encryptRate(cipher), "MB/s"}, {});
  }
}

}  // namespace pxc::bench
