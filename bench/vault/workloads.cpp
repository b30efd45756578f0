#include "bench/vault/workloads.h"

#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <algorithm>

#include "base/host_crypto.h"
#include "bench/vault/async_signer.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr size_t kKeyCount = 3;
constexpr size_t kMaxVerified = 1000;
constexpr size_t kDigestSize = 32;

struct Messages {
  Messages(const std::vector<pxc_vault_key>& keys, size_t count, size_t inputSize, size_t outputCapacity)
      : inputs(reference::randomBytes(count * inputSize, 1)),
        outputs(count * outputCapacity),
        capacity(outputCapacity) {
    for (size_t i = 0; i < count; ++i)
      all.push_back(
          {keys[i % keys.size()], &inputs[i * inputSize], inputSize, &outputs[i * capacity], capacity});
  }

  ByteView input(size_t i) const { return {all[i].input, all[i].input_size}; }
  ByteView output(size_t i) const { return {all[i].output, all[i].output_size}; }

  // Clearing the outputs keeps an earlier result from standing in for a later one.
  void forgetResults(size_t count) { std::fill_n(outputs.begin(), count * capacity, 0); }

  Bytes inputs;
  Bytes outputs;
  size_t capacity;
  std::vector<pxc_vault_message> all;
};

void requireAgreement(bool agrees) {
  if (!agrees) fail(PXC_ERROR_DEVICE, "a result of the vault differs from OpenSSL's");
}

struct KeyPairs {
  KeyPairs(DaemonProcess& daemon, SigningKey key) {
    while (pairs.size() < kKeyCount) {
      EVP_PKEY* pair = pairs.emplace_back(key.generate()).get();
      Bytes der(std::max(i2d_PrivateKey(pair, nullptr), 0));
      uint8_t* end = der.data();
      checkOpenSsl(i2d_PrivateKey(pair, &end) > 0 ? 1 : 0, "make a key");
      inVault.push_back(daemon.import({"/dev/stdin"}, der));
      names.push_back(daemon.latestName());
    }
  }

  vault::OpenSslKeyContext context(size_t message, int (*begin)(EVP_PKEY_CTX*)) const {
    vault::OpenSslKeyContext made = vault::contextFor(pairs[message % pairs.size()].get());
    checkOpenSsl(begin(made.get()), "use a key");
    return made;
  }

  std::vector<vault::OpenSslKey> pairs;
  std::vector<pxc_vault_key> inVault;
  std::vector<std::string> names;
};

pxc_vault_signing signingWith(pxc_vault_key_type type) {
  if (type == PXC_VAULT_ED25519) return {sizeof(pxc_vault_signing), PXC_VAULT_EDDSA};
  return {sizeof(pxc_vault_signing), type == PXC_VAULT_RSA ? PXC_VAULT_RSA_PKCS1 : PXC_VAULT_ECDSA_DER,
          PXC_VAULT_SHA256};
}

class Signing final : public VaultWorkload {
 public:
  Signing(DaemonProcess& daemon, SigningKey key, size_t count, Caller caller)
      : client_(daemon.client()),
        keys_(daemon, key),
        signing_(signingWith(key.type)),
        messages_(keys_.inVault, count, kDigestSize, EVP_PKEY_get_size(keys_.pairs[0].get())) {
    if (!signsMessages()) signer_ = withSha256(keys_.context(0, EVP_PKEY_sign_init));
    if (caller == Caller::AsyncJobs) asyncSigner_.emplace(daemon, keys_.names);
  }

  void runInVault(size_t count) override {
    for (pxc_vault_message& message : std::span(messages_.all).first(count))
      message.output_size = messages_.capacity;
    if (asyncSigner_) return asyncSigner_->sign(std::span(messages_.all).first(count));
    checkVault(pxc_vault_sign(client_, &signing_, messages_.all.data(), count));
  }

  void runOnHost() override {
    if (signsMessages()) {
      ed25519Of(0);
      return;
    }
    std::array<uint8_t, PXC_VAULT_MAX_SIGNATURE> signature{};
    size_t size = signature.size();
    checkOpenSsl(EVP_PKEY_sign(signer_.get(), signature.data(), &size, messages_.inputs.data(), kDigestSize),
                 "sign");
  }

  void check(size_t count) override {
    // The stride reaches every key and every position in a warp.
    const size_t step = count / kMaxVerified / 6 * 6 + 1;
    for (size_t i = 0; i < count; i += step) {
      const ByteView signature = messages_.output(i);
      requireAgreement(signsMessages()
                           ? std::ranges::equal(signature, ed25519Of(i))
                           : EVP_PKEY_verify(withSha256(keys_.context(i, EVP_PKEY_verify_init)).get(),
                                             signature.data(), signature.size(), messages_.input(i).data(),
                                             kDigestSize) == 1);
    }
    messages_.forgetResults(count);
  }

 private:
  bool signsMessages() const { return signing_.scheme == PXC_VAULT_EDDSA; }

  std::array<uint8_t, 64> ed25519Of(size_t i) const {
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(allocated(EVP_MD_CTX_new()));
    std::array<uint8_t, 64> signature{};
    size_t size = signature.size();
    checkOpenSsl(
        EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, keys_.pairs[i % kKeyCount].get()),
        "use a key");
    checkOpenSsl(
        EVP_DigestSign(context.get(), signature.data(), &size, messages_.input(i).data(), kDigestSize),
        "sign");
    return signature;
  }

  static vault::OpenSslKeyContext withSha256(vault::OpenSslKeyContext context) {
    checkOpenSsl(EVP_PKEY_CTX_set_signature_md(context.get(), EVP_sha256()), "choose a hash");
    return context;
  }

  pxc_vault* client_;
  KeyPairs keys_;
  pxc_vault_signing signing_;
  Messages messages_;
  vault::OpenSslKeyContext signer_;
  std::optional<AsyncSigner> asyncSigner_;
};

class RsaDecrypting final : public VaultWorkload {
 public:
  RsaDecrypting(DaemonProcess& daemon, size_t count)
      : client_(daemon.client()),
        keys_(daemon, {PXC_VAULT_RSA, 8 * kSize}),
        plaintexts_(reference::randomBytes(count * kTextSize, 2)),
        messages_(keys_.inVault, count, kSize, kSize),
        decryptor_(withOaep(keys_.context(0, EVP_PKEY_decrypt_init))) {
    for (size_t i = 0; i < count; ++i) {
      size_t size = kSize;
      checkOpenSsl(
          EVP_PKEY_encrypt(withOaep(keys_.context(i, EVP_PKEY_encrypt_init)).get(),
                           &messages_.inputs[i * kSize], &size, &plaintexts_[i * kTextSize], kTextSize),
          "encrypt");
    }
  }

  void runInVault(size_t count) override {
    const pxc_vault_oaep oaep{sizeof oaep, PXC_VAULT_SHA1};
    checkVault(pxc_vault_decrypt(client_, &oaep, messages_.all.data(), count));
  }

  void runOnHost() override {
    std::array<uint8_t, kSize> text{};
    size_t size = text.size();
    checkOpenSsl(EVP_PKEY_decrypt(decryptor_.get(), text.data(), &size, messages_.inputs.data(), kSize),
                 "decrypt");
  }

  void check(size_t count) override {
    for (size_t i = 0; i < count; ++i)
      requireAgreement(
          std::ranges::equal(messages_.output(i), viewOf(&plaintexts_[i * kTextSize], kTextSize)));
    messages_.forgetResults(count);
  }

 private:
  static constexpr size_t kSize = 128;
  static constexpr size_t kTextSize = 48;

  static vault::OpenSslKeyContext withOaep(vault::OpenSslKeyContext context) {
    checkOpenSsl(EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_OAEP_PADDING), "choose OAEP");
    return context;
  }

  pxc_vault* client_;
  KeyPairs keys_;
  Bytes plaintexts_;
  Messages messages_;
  vault::OpenSslKeyContext decryptor_;
};

class Cbc final : public VaultWorkload {
 public:
  Cbc(DaemonProcess& daemon, bool encrypting, size_t count)
      : client_(daemon.client()),
        encrypting_(encrypting),
        firstIvs_(reference::randomBytes(16 * count, 3)),
        ivs_(firstIvs_),
        messages_(importKeys(daemon), count, kCbcMessageSize, kCbcMessageSize) {
    for (size_t i = 0; i < count; ++i) messages_.all[i].iv = &ivs_[16 * i];
  }

  void runInVault(size_t count) override {
    std::copy_n(firstIvs_.begin(), 16 * count, ivs_.begin());
    checkVault(
        (encrypting_ ? pxc_vault_encrypt_cbc : pxc_vault_decrypt_cbc)(client_, messages_.all.data(), count));
  }

  void runOnHost() override { host_.update(messages_.input(0), scratch_); }

  void check(size_t count) override {
    for (size_t i = 0; i < count; ++i) {
      std::ranges::copy(encrypting_ ? messages_.input(i) : messages_.output(i), scratch_.begin());
      reference::Encryptor("aes-128-cbc", secretOf(i), viewOf(&firstIvs_[16 * i], 16)).update(scratch_);
      requireAgreement(std::ranges::equal(scratch_, encrypting_ ? messages_.output(i) : messages_.input(i)));
    }
    messages_.forgetResults(count);
  }

 private:
  static Bytes secretOf(size_t message) { return reference::randomBytes(16, 10 + message % kKeyCount); }

  static std::vector<pxc_vault_key> importKeys(DaemonProcess& daemon) {
    std::vector<pxc_vault_key> keys;
    while (keys.size() < kKeyCount)
      keys.push_back(daemon.import({"--aes", "/dev/stdin"}, viewOf(toHex(secretOf(keys.size())))));
    return keys;
  }

  pxc_vault* client_;
  bool encrypting_;
  Bytes firstIvs_;
  Bytes ivs_;
  Messages messages_;
  Bytes scratch_ = Bytes(kCbcMessageSize);
  reference::CbcChain host_{"aes-128-cbc", secretOf(0), encrypting_};
};

}  // namespace

vault::OpenSslKey SigningKey::generate() const {
  if (type == PXC_VAULT_RSA) return vault::OpenSslKey(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", rsaBits));
  if (type == PXC_VAULT_ED25519) return vault::OpenSslKey(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  return vault::OpenSslKey(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", type == PXC_VAULT_P256 ? "P-256" : "P-384"));
}

std::unique_ptr<VaultWorkload> signing(DaemonProcess& daemon, SigningKey key, size_t count, Caller caller) {
  return std::make_unique<Signing>(daemon, key, count, caller);
}

std::unique_ptr<VaultWorkload> rsaDecrypting(DaemonProcess& daemon, size_t count) {
  return std::make_unique<RsaDecrypting>(daemon, count);
}

std::unique_ptr<VaultWorkload> cbc(DaemonProcess& daemon, bool encrypting, size_t count) {
  return std::make_unique<Cbc>(daemon, encrypting, count);
}

}  // namespace pxc::bench
