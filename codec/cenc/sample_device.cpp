#include "codec/cenc/sample_device.h"

#include "engine/runner.h"

namespace pxc {

// FIPS 197's example, as CTR's keystream and as CBC's first block.
void SampleDevice::selfTest() {
  const Bytes plaintext = fromHex("00112233445566778899aabbccddeeff").value();
  const Bytes ciphertext = fromHex("69c4e0d86a7b0430d8cdb78070b4c55a").value();
  const auto key = backend_.importKey({&cipherNamed("aes-128-cbc"), 16},
                                      fromHex("000102030405060708090a0b0c0d0e0f").value());
  Block counter{};
  std::copy_n(plaintext.begin(), counter.size(), counter.begin());
  SampleUpload upload{Bytes(16),
                      {{{0, 16}, key.get(), Scheme::Cenc, counter}, {{16, 16}, key.get(), Scheme::Cbcs}}};
  append(upload.bytes, ciphertext);
  Bytes wanted = ciphertext;
  append(wanted, plaintext);
  if (decryptToHost(upload) != wanted)
    fail(PXC_ERROR_DEVICE, "{} failed its self-test of Common Encryption", backend_.device().name);
}

Bytes SampleDevice::decryptToHost(const SampleUpload& upload) {
  Bytes plaintext(upload.bytes.size());
  if (plaintext.empty()) return plaintext;
  const Memory loaded = buffer_.atLeast(plaintext.size());
  loader_->load(upload, loaded);
  copyMemory(backend_, Memory::host(plaintext.data()), loaded, plaintext.size());
  return plaintext;
}

}  // namespace pxc
