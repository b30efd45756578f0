#include "bench/vault/multi_buffer.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>

#include "base/host_crypto.h"
#include "bench/limits.h"
#include "bench/peer_library.h"
#include "bench/vault/workloads.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr size_t kBuffers = 8;
constexpr size_t kScalarSize = 32;

using Inputs = const uint8_t* const*;
using Outputs = uint8_t* const*;
using Numbers = const BIGNUM* const*;

// The numbers are big-endian, and start with a zero byte, so that they are below any modulus.
struct Buffers {
  Buffers(size_t each, uint64_t seed) : size(each), bytes(reference::randomBytes(kBuffers * each, seed)) {
    for (size_t i = 0; i < kBuffers; ++i) bytes[i * size] = 0;
  }

  std::array<uint8_t*, kBuffers> pointers() {
    std::array<uint8_t*, kBuffers> all{};
    for (size_t i = 0; i < kBuffers; ++i) all[i] = &bytes[i * size];
    return all;
  }
  ByteView at(size_t i) const { return viewOf(&bytes[i * size], size); }
  vault::BigNumber numberAt(size_t i) const {
    return vault::BigNumber(allocated(BN_bin2bn(at(i).data(), static_cast<int>(size), nullptr)));
  }

  size_t size;
  Bytes bytes;
};

// A part of the key, which all the buffers share.
struct KeyPart {
  KeyPart(const EVP_PKEY* key, const char* name) : number(vault::numberOf(key, name)) {
    all.fill(number.get());
  }

  vault::BigNumber number;
  std::array<const BIGNUM*, kBuffers> all{};
};

void requireValid(bool isValid) {
  if (!isValid) fail(PXC_ERROR_DEVICE, "OpenSSL rejects a signature of crypto_mb's");
}

vault::OpenSslKeyContext verifierFor(EVP_PKEY* key) {
  vault::OpenSslKeyContext context = vault::contextFor(key);
  checkOpenSsl(EVP_PKEY_verify_init(context.get()), "use a key");
  return context;
}

bool verifies(EVP_PKEY_CTX* verifier, ByteView signature, ByteView input) {
  return EVP_PKEY_verify(verifier, signature.data(), signature.size(), input.data(), input.size()) == 1;
}

double rsaCallsPerSecond(const PeerLibrary& library, EVP_PKEY* key) {
  auto* const power =
      library.function<uint32_t(Inputs, Outputs, Numbers, Numbers, Numbers, Numbers, Numbers, int)>(
          "mbx_rsa_private_crt_ssl_mb8");
  const KeyPart p(key, OSSL_PKEY_PARAM_RSA_FACTOR1);
  const KeyPart q(key, OSSL_PKEY_PARAM_RSA_FACTOR2);
  const KeyPart dp(key, OSSL_PKEY_PARAM_RSA_EXPONENT1);
  const KeyPart dq(key, OSSL_PKEY_PARAM_RSA_EXPONENT2);
  const KeyPart coefficient(key, OSSL_PKEY_PARAM_RSA_COEFFICIENT1);
  const int bits = EVP_PKEY_get_bits(key);
  Buffers inputs(bits / 8, 1);
  const auto sign = [&](Buffers& to) {
    return power(inputs.pointers().data(), to.pointers().data(), p.all.data(), q.all.data(), dp.all.data(),
                 dq.all.data(), coefficient.all.data(), bits);
  };

  Buffers signatures(inputs.size, 2);
  requireValid(sign(signatures) == 0);
  const vault::OpenSslKeyContext verifier = verifierFor(key);
  checkOpenSsl(EVP_PKEY_CTX_set_rsa_padding(verifier.get(), RSA_NO_PADDING), "leave the padding out");
  for (size_t i = 0; i < kBuffers; ++i)
    requireValid(verifies(verifier.get(), signatures.at(i), inputs.at(i)));
  return callsPerSecondOnEveryCore([&] { return [&sign, own = signatures]() mutable { sign(own); }; });
}

Bytes derOf(vault::BigNumber r, vault::BigNumber s) {
  const Owned<ECDSA_SIG, ECDSA_SIG_free> signature(allocated(ECDSA_SIG_new()));
  ECDSA_SIG_set0(signature.get(), r.release(), s.release());
  Bytes der(i2d_ECDSA_SIG(signature.get(), nullptr));
  uint8_t* end = der.data();
  i2d_ECDSA_SIG(signature.get(), &end);
  return der;
}

double ecdsaCallsPerSecond(const PeerLibrary& library, EVP_PKEY* key) {
  auto* const ecdsa = library.function<uint32_t(Outputs, Outputs, Inputs, Numbers, Numbers, uint8_t*)>(
      "mbx_nistp256_ecdsa_sign_ssl_mb8");
  const KeyPart scalar(key, OSSL_PKEY_PARAM_PRIV_KEY);
  Buffers digests(kScalarSize, 1);
  std::array<vault::BigNumber, kBuffers> ownedNonces;
  std::array<const BIGNUM*, kBuffers> nonces{};
  for (size_t i = 0; i < kBuffers; ++i) {
    ownedNonces[i] = Buffers(kScalarSize, 2).numberAt(i);
    nonces[i] = ownedNonces[i].get();
  }
  const auto sign = [&](Buffers& r, Buffers& s) {
    return ecdsa(r.pointers().data(), s.pointers().data(), digests.pointers().data(), nonces.data(),
                 scalar.all.data(), nullptr);
  };

  Buffers r(kScalarSize, 3);
  Buffers s(kScalarSize, 4);
  requireValid(sign(r, s) == 0);
  for (size_t i = 0; i < kBuffers; ++i)
    requireValid(verifies(verifierFor(key).get(), derOf(r.numberAt(i), s.numberAt(i)), digests.at(i)));
  return callsPerSecondOnEveryCore([&] { return [&sign, r, s]() mutable { sign(r, s); }; });
}

}  // namespace

double multiBufferRate(size_t rsaBits) {
  const PeerLibrary library("libcrypto_mb.so.13");
  if (library.function<int(uint64_t)>("mbx_is_crypto_mb_applicable")(0) == 0)
    fail(PXC_ERROR_UNAVAILABLE, "the CPU lacks the instructions that crypto_mb needs");
  return kBuffers *
         (rsaBits != 0 ? rsaCallsPerSecond : ecdsaCallsPerSecond)(
             library, SigningKey{rsaBits != 0 ? PXC_VAULT_RSA : PXC_VAULT_P256, rsaBits}.generate().get());
}

}  // namespace pxc::bench
