#include "bench/workload.h"

#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr uint64_t kChunkSize = 32 * kMiB;

}  // namespace

Workload::Workload(const Run& run, pxc_engine* engine, uint64_t size, int repeats)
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

double Workload::copyRate() {
  return rateOf([&] { checkStatus(pxc_copy(engine_, all(output_), all(input_))); });
}

double Workload::encryptRate(const Cipher& cipher) {
  const double rate = rateOfFreshCalls(cipher, pxc_encrypt);
  reference::Encryptor expected(cipher.name, secret_, iv_);
  requireMatch(output_, [&](Bytes& input, Bytes& /*found*/) { expected.update(input); });
  if (expected.finish() != tag_) fail(PXC_ERROR_DEVICE, "the {} tag differs from OpenSSL's", cipher.name);
  return rate;
}

double Workload::decryptRate() {
  checkStatus(pxc_copy(engine_, all(input_), all(output_)));
  const double rate = rateOf([&] { call(pxc_decrypt, output_, input_); });
  requireMatch(input_, [](Bytes& /*plaintext*/, Bytes& /*found*/) {});
  return rate;
}

double Workload::blockDecryptRate(const Cipher& cipher) {
  const double rate = rateOfFreshCalls(cipher, pxc_decrypt);
  reference::Encryptor inverse(cipher.name, secret_, iv_);
  requireMatch(output_, [&](Bytes& /*input*/, Bytes& found) { inverse.update(found); });
  return rate;
}

double Workload::rateOf(const std::function<void()>& action) const {
  return gigabytesPerSecond(size_, run_.medianSeconds(repeats_, action));
}

double Workload::rateOfFreshCalls(const Cipher& cipher, decltype(pxc_encrypt) function) {
  secret_ = reference::randomBytes(cipher.keySize, ++calls_);
  key_ = importKey(engine_, cipher.name, secret_);
  tag_.resize(cipher.authenticated ? 16 : 0);
  return rateOf([&] {
    iv_ = reference::randomBytes(cipher.defaultIvSize(), ++calls_);
    call(function, input_, output_);
  });
}

void Workload::call(decltype(pxc_encrypt) function, const BufferHandle& from, const BufferHandle& to) {
  pxc_message message{sizeof message, key_.get(),  iv_.data(), iv_.size(), nullptr, 0,
                      tag_.data(),    tag_.size(), all(from),  all(to)};
  const pxc_call_options options{sizeof options, nullptr, PXC_NO_PADDING};
  checkStatus(function(engine_, &message, 1, &options));
}

void Workload::forEachChunk(const std::function<void(uint64_t, Bytes&)>& action) const {
  Bytes plaintext;  // reused, since faulting in fresh pages costs more than the check
  for (uint64_t at = 0; at < size_; at += kChunkSize) {
    plaintext.resize(std::min(kChunkSize, size_ - at));
    reference::fillRandomly(plaintext, at);
    action(at, plaintext);
  }
}

void Workload::requireMatch(const BufferHandle& buffer,
                            const std::function<void(Bytes&, Bytes&)>& convert) const {
  Bytes found;
  forEachChunk([&](uint64_t at, Bytes& text) {
    found.resize(text.size());
    checkStatus(pxc_copy(engine_, hostMemory(found), pxc_buffer_memory(buffer.get(), at, found.size())));
    convert(text, found);
    if (found != text)
      fail(PXC_ERROR_DEVICE, "the output differs from OpenSSL's, in the {} bytes from {}", found.size(), at);
  });
}

}  // namespace pxc::bench
