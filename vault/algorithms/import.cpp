#include "vault/algorithms/import.h"

#include <malloc.h>
#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/key_file/key_file.h"
#include "vault/algorithms/openssh.h"
#include "vault/algorithms/openssl.h"
#include "vault/algorithms/pem.h"
#include "vault/protocol/der.h"
#include "vault/protocol/input_error.h"

namespace pxc::vault {
namespace {

// This bounds an import's time, since OpenSSL takes a millisecond to identify each object.
constexpr size_t kMaxDerObjects = 32;

void* allocateForOpenSsl(size_t size, const char* /*file*/, int /*line*/) {
  return size == 0 ? nullptr : std::malloc(size);
}

void wipeAndFree(void* block, const char* /*file*/, int /*line*/) {
  wipe({static_cast<uint8_t*>(block), malloc_usable_size(block)});
  std::free(block);
}

void* moveAndWipe(void* block, size_t size, const char* file, int line) {
  void* moved = allocateForOpenSsl(size, file, line);
  if (moved == nullptr && size != 0) return nullptr;
  copySecret(moved, viewOf(block, std::min(size, malloc_usable_size(block))));
  wipeAndFree(block, file, line);
  return moved;
}

// OpenSSL's decoders free their copies of a key unwiped, and it takes another allocator only before its first
// use. So this holds for the whole of any program that can import.
[[maybe_unused]] const int kOpenSslWipes =
    CRYPTO_set_mem_functions(allocateForOpenSsl, moveAndWipe, wipeAndFree);

using Pkcs8 = Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;

template <auto Parse, auto Destroy>
auto parseDer(ByteView der) {
  const uint8_t* next = der.data();
  auto* object = Parse(nullptr, &next, static_cast<long>(der.size()));
  ERR_clear_error();
  return Owned<std::remove_pointer_t<decltype(object)>, Destroy>(object);
}

constexpr auto kParseEncrypted = parseDer<d2i_X509_SIG, X509_SIG_free>;
constexpr auto kParseTraditional = parseDer<d2i_AutoPrivateKey, EVP_PKEY_free>;

// Rust's and Bouncy Castle's keys on Curve25519 are version 2 (RFC 5958), which OpenSSL 3.0 cannot read.
// Their first three fields are a whole version 1.
Pkcs8 parsePkcs8(ByteView der) {
  constexpr auto kParse = parseDer<d2i_PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;
  constexpr uint8_t kSequence = V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE;
  ByteView whole = der;
  ByteView fields = takeElement(whole, kSequence).value_or(ByteView());
  const size_t size = fields.size();
  const ByteView version = takeElement(fields, V_ASN1_INTEGER).value_or(ByteView());
  if (version.size() != 1 || version[0] != 1 || !takeElement(fields, kSequence) ||
      !takeElement(fields, V_ASN1_OCTET_STRING))
    return kParse(der);
  Secret older = Secret::copyOf(der.first(2 + size - fields.size()));
  older.bytes()[1] = static_cast<uint8_t>(size - fields.size());
  older.bytes()[version.data() - der.data()] = 0;
  return kParse(older.view());
}

[[noreturn]] void failDamagedKey() {
  ERR_clear_error();
  fail(PXC_ERROR_FORMAT, "the private key is damaged, and cannot be read; take another copy of it");
}

[[noreturn]] void failWithoutKey(std::string_view found) {
  fail(PXC_ERROR_FORMAT, "the file holds {} and no private key; give the file of the private key", found);
}

void requireOneKey(size_t count) {
  if (count == 1) return;
  fail(PXC_ERROR_FORMAT, "the file holds {} private keys; put each into a file of its own", count);
}

OpenSslKey keyInPkcs8(const Pkcs8& info) {
  OpenSslKey key(EVP_PKCS82PKEY(info.get()));
  if (key) return key;
  const ASN1_OBJECT* algorithm = nullptr;
  PKCS8_pkey_get0(&algorithm, nullptr, nullptr, nullptr, info.get());
  if (EVP_PKEY_type(OBJ_obj2nid(algorithm)) != NID_undef) failDamagedKey();
  ERR_clear_error();
  std::array<char, 80> name{};
  OBJ_obj2txt(name.data(), name.size(), algorithm, 0);
  refuseKey(fmt::format("a key of the type {}", name.data()));
}

// Tries the empty passphrase first, so that nobody is asked for it.
template <typename Open>
OpenSslKey openEncrypted(const Open& open, const PassphraseSource& passphrase) {
  try {
    return open([] { return Secret(0); });
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_WRONG_KEY) throw;
  }
  return open(passphrase);
}

OpenSslKey keyInEncryptedPkcs8(const X509_SIG* encrypted, const Secret& passphrase) {
  const ByteView given = passphrase.view();
  const Pkcs8 info(
      PKCS8_decrypt(encrypted, reinterpret_cast<const char*>(given.data()), static_cast<int>(given.size())));
  if (!info) failDecryption();
  return keyInPkcs8(info);
}

OpenSslKey keyInEncryptedPem(const PemBlock& block, const PassphraseSource& passphrase) {
  OpenSslKey key = kParseTraditional(block.contents(passphrase).view());
  // One wrong passphrase in 256 gives padding that looks right.
  if (!key) failDecryption();
  return key;
}

// Returns null if the object is not a private key.
OpenSslKey keyInObject(ByteView der, const PassphraseSource& passphrase) {
  if (const auto encrypted = kParseEncrypted(der)) {
    return openEncrypted(
        [&](const PassphraseSource& source) { return keyInEncryptedPkcs8(encrypted.get(), source()); },
        passphrase);
  }
  if (const Pkcs8 info = parsePkcs8(der)) return keyInPkcs8(info);
  return kParseTraditional(der);
}

const PemBlock& privateKeyBlock(const std::vector<PemBlock>& blocks) {
  const auto labelled = [](std::string_view ending) {
    return [ending](const PemBlock& block) { return block.label.ends_with(ending); };
  };
  const auto block = std::ranges::find_if(blocks, labelled("PRIVATE KEY"));
  if (block == blocks.end()) {
    if (std::ranges::any_of(blocks, labelled("VAULT KEY")))
      failWithoutKey("a reference to a key in a vault,");
    if (std::ranges::any_of(blocks, labelled("CERTIFICATE"))) failWithoutKey("a certificate");
    if (std::ranges::any_of(blocks, labelled("REQUEST"))) failWithoutKey("a certificate request");
    if (std::ranges::any_of(blocks, labelled("PUBLIC KEY"))) failWithoutKey("a public key");
    failWithoutKey("PEM");
  }
  requireOneKey(std::ranges::count_if(blocks, labelled("PRIVATE KEY")));
  return *block;
}

OpenSslKey keyInPem(const PemBlock& block, const PassphraseSource& passphrase) {
  if (block.isEncrypted()) {
    return openEncrypted([&](const PassphraseSource& source) { return keyInEncryptedPem(block, source); },
                         passphrase);
  }
  if (OpenSslKey key = keyInObject(block.contents(passphrase).view(), passphrase)) return key;
  failDamagedKey();
}

// 'openssl ecparam -genkey' writes the curve before the key.
std::vector<ByteView> derObjectsIn(ByteView file) {
  std::vector<ByteView> objects;
  while (!file.empty() && objects.size() < kMaxDerObjects) {
    const uint8_t* contents = file.data();
    long size = 0;
    int tag = 0;
    int tagClass = 0;
    const int form = ASN1_get_object(&contents, &size, &tag, &tagClass, static_cast<long>(file.size()));
    if (form != 0 && form != V_ASN1_CONSTRUCTED) break;
    objects.push_back(file.first(contents - file.data() + size));
    file = file.subspan(objects.back().size());
  }
  ERR_clear_error();
  return objects;
}

bool isKeyFile(ByteView file) {
  bool parses = false;
  if (file.size() <= kMaxKeyFileSize) bestEffort([&] { parses = !KeyFile::parse(file).keys().empty(); });
  return parses;
}

[[noreturn]] void failUnknownFile(ByteView file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.empty()) fail(PXC_ERROR_FORMAT, "the file is empty; give the file of the private key");
  if (parseDer<d2i_X509, X509_free>(file)) failWithoutKey("a certificate");
  if (parseDer<d2i_PUBKEY, EVP_PKEY_free>(file) || text.starts_with("ssh-") ||
      text.starts_with("ecdsa-sha2-")) {
    failWithoutKey("a public key");
  }
  if (parseDer<d2i_PKCS12, PKCS12_free>(file)) {
    fail(PXC_ERROR_FORMAT,
         "the file is PKCS#12; take its key out with 'openssl pkcs12 -in FILE -nocerts -out KEY'");
  }
  if (text.starts_with("PuTTY-User-Key-File")) {
    fail(PXC_ERROR_FORMAT,
         "the key is in PuTTY's format; convert it with 'puttygen FILE -O private-openssh -o COPY'");
  }
  if (isKeyFile(file)) {
    throw InputError(PXC_ERROR_FORMAT, InputError::Cause::SymmetricKeyFile,
                     "the file holds a symmetric key, such as 'pixelcrypt keygen' makes");
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail(PXC_ERROR_FORMAT, "the file is UTF-16 text; convert it with 'iconv -f UTF-16 -t UTF-8'");
  }
  fail(PXC_ERROR_FORMAT,
       "the file holds no complete private key; give one as PKCS#1, SEC1 or PKCS#8, in PEM or DER");
}

OpenSslKey keyInDer(ByteView file, const PassphraseSource& passphrase) {
  std::vector<ByteView> keys = derObjectsIn(file);
  std::erase_if(keys, [](ByteView der) {
    return !kParseEncrypted(der) && !parsePkcs8(der) && !kParseTraditional(der);
  });
  if (keys.empty()) failUnknownFile(file);
  requireOneKey(keys.size());
  return keyInObject(keys[0], passphrase);
}

}  // namespace

ClearKey importKey(ByteView file, const PassphraseSource& passphrase) {
  if (file.size() > kMaxKeyFileSize) {
    fail(PXC_ERROR_LIMIT,
         "the file has more than 1 MiB, which no key needs; give the file of the private key");
  }
  const std::vector<PemBlock> blocks = pemBlocksIn(file);
  if (blocks.empty()) return clearKeyOf(keyInDer(file, passphrase).get());
  const PemBlock& block = privateKeyBlock(blocks);
  if (block.label == "OPENSSH PRIVATE KEY") return clearOpenSshKey(block.contents(passphrase).view());
  return clearKeyOf(keyInPem(block, passphrase).get());
}

}  // namespace pxc::vault
