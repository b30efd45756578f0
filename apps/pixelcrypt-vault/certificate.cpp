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

// Returns null unless the bytes are one certificate.
Certificate parseCertificate(ByteView der) {
  const uint8_t* next = der.data();
  Certificate certificate(d2i_X509(nullptr, &next, std::ssize(der)));
  ERR_clear_error();
  return next == der.data() + der.size() ? std::move(certificate) : nullptr;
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
  if (parseCertificate(file.view())) return {{file.view().begin(), file.view().end()}};
  std::vector<Bytes> found;
  for (const PemBlock& block : pemBlocksIn(file.view())) {
    if (block.label != "CERTIFICATE") continue;
    const Secret der =
        block.contents([]() -> Secret { fail(PXC_ERROR_FORMAT, "a certificate cannot be encrypted"); });
    if (!parseCertificate(der.view()))
      fail(PXC_ERROR_FORMAT, "certificate {} of the file is damaged", found.size() + 1);
    found.emplace_back(der.view().begin(), der.view().end());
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
  if (std::ranges::none_of(chain, [&](const Bytes& der) { return certifies(der, key); }))
    fail(PXC_ERROR_WRONG_KEY, "no certificate in the file has the public key of '{}'", key.name);
  ObjectChange change;
  // A renewed certificate keeps the label by which a keystore knows it.
  Bytes attributes;
  for (const StoredObject& object : vault.listObjects()) {
    if (object.key != key.id || object.kind != ObjectKind::Certificate) continue;
    change.removed.push_back(object.id);
    if (certifies(object.value, key)) attributes = object.attributes;
  }
  for (const Bytes& der : chain)
    change.written.push_back({key.owner, newObjectId(), ObjectKind::Certificate, key.id, der,
                              certifies(der, key) ? attributes : Bytes()});
  vault.writeObjects(change);
  app::say(
      fmt::format("stored {} certificate{} with '{}'", chain.size(), chain.size() == 1 ? "" : "s", key.name));
}

}  // namespace pxc::vault
