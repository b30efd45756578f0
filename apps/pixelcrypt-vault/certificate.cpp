#include <openssl/err.h>
#include <openssl/x509.h>

#include "apps/common/secret_input.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "vault/algorithms/import.h"
#include "vault/algorithms/name.h"
#include "vault/algorithms/pem.h"

namespace pxc::vault {
namespace {

using Certificate = Owned<X509, X509_free>;

// Returns the certificate that the bytes start with, or nothing. OpenSSL's trust settings may follow it.
Bytes leadingCertificate(ByteView der) {
  const uint8_t* next = der.data();
  const Certificate certificate(d2i_X509(nullptr, &next, std::ssize(der)));
  ERR_clear_error();
  return certificate ? Bytes(der.data(), next) : Bytes();
}

Certificate parseCertificate(ByteView der) {
  const uint8_t* next = der.data();
  return Certificate(d2i_X509(nullptr, &next, std::ssize(der)));
}

// A reissued certificate serves every chain that the earlier one did.
bool hasSameSubjectAndKey(const Certificate& first, const Certificate& second) {
  return first && second && X509_subject_name_cmp(first.get(), second.get()) == 0 &&
         EVP_PKEY_eq(X509_get0_pubkey(first.get()), X509_get0_pubkey(second.get())) == 1;
}

Bytes certificateIn(const PemBlock& block) {
  Bytes der;
  bestEffort([&] { der = leadingCertificate(block.contents([] { return Secret(0); }).view()); });
  return der;
}

bool certifies(ByteView der, const KeyDescription& key) {
  const uint8_t* next = key.publicKey.data();
  const OpenSslKey publicKey(d2i_PUBKEY(nullptr, &next, std::ssize(key.publicKey)));
  const Certificate certificate = parseCertificate(der);
  return publicKey && certificate && EVP_PKEY_eq(X509_get0_pubkey(certificate.get()), publicKey.get()) == 1;
}

// The file is read as a secret, since servers' PEM files often have the private key too.
std::vector<Bytes> certificatesIn(const std::string& path) {
  const Secret file = app::readSecretFile(path, "the certificate file", kMaxKeyFileSize);
  if (file.view().size() > kMaxKeyFileSize)
    fail(PXC_ERROR_LIMIT, "the certificate file is too large; is it the right file?");
  if (Bytes der = leadingCertificate(file.view()); !der.empty()) return {std::move(der)};
  std::vector<Bytes> found;
  for (const PemBlock& block : pemBlocksIn(file.view())) {
    if (!block.label.ends_with("CERTIFICATE")) continue;
    Bytes der = certificateIn(block);
    if (der.empty())
      fail(PXC_ERROR_FORMAT, "certificate {} of the file is damaged or cut off", found.size() + 1);
    if (std::ranges::count(found, der) == 0) found.push_back(std::move(der));
  }
  if (found.empty())
    fail(PXC_ERROR_FORMAT,
         "the file has no X.509 certificate in PEM or DER; 'openssl pkcs7' or 'openssl pkcs12' converts a "
         "bundle");
  return found;
}

}  // namespace

void certificateCommand(Control& vault, const CommandOptions& options) {
  const KeyDescription key = vault.find(options.name);
  const std::vector<Bytes> chain = certificatesIn(options.certificateFile);
  const auto leaves = std::ranges::count_if(chain, [&](const Bytes& der) { return certifies(der, key); });
  if (leaves == 0)
    fail(PXC_ERROR_WRONG_KEY, "no certificate in the file has the public key of '{}'", key.name);
  if (leaves > 1)
    fail(PXC_ERROR_FORMAT, "the file has {} different certificates for '{}'; leave only the one to use",
         leaves, key.name);
  std::vector<StoredObject> stored = vault.listObjects();
  std::erase_if(stored, [&](const StoredObject& object) {
    return object.kind != ObjectKind::Certificate || object.owner != key.owner;
  });
  std::vector<Certificate> parsed;
  std::ranges::transform(stored, std::back_inserter(parsed), parseCertificate, &StoredObject::value);
  ObjectChange change;
  for (const Bytes& der : chain) {
    // The issuers belong to no key, since other keys' chains may come to rely on them.
    const pxc_vault_key holder = certifies(der, key) ? key.id : kNoKey;
    StoredObject object{key.owner, newObjectId(), ObjectKind::Certificate, holder, der};
    const Certificate own = parseCertificate(der);
    bool isIssuersOwn = false;
    for (size_t i = 0; i < stored.size(); ++i) {
      isIssuersOwn = isIssuersOwn || (holder == kNoKey && stored[i].key != kNoKey && stored[i].value == der);
      if (stored[i].key != holder || (holder == kNoKey && !hasSameSubjectAndKey(own, parsed[i]))) continue;
      change.removed.push_back(stored[i].id);
      // A renewed certificate keeps the label by which a keystore knows it.
      object.attributes = stored[i].attributes;
    }
    if (!isIssuersOwn) change.written.push_back(std::move(object));
  }
  vault.writeObjects(change);
  app::say(
      fmt::format("stored {} certificate{} with '{}'", chain.size(), chain.size() == 1 ? "" : "s", key.name));
}

}  // namespace pxc::vault
