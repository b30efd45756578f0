// Reads a reference file where OpenSSL expects a private key: PEM to DER, then DER to a key.
//
// OpenSSL shows these decoders every other key file too. Returning 1 with no result leaves a file to the
// other decoders.
#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/params.h>
#include <openssl/pem.h>

#include <array>

#include "base/error.h"
#include "base/secret.h"
#include "vault/client/reference.h"
#include "vault/modules/common/hashes.h"
#include "vault/modules/provider/key.h"

namespace pxc::provider {
namespace {

using Input = Owned<BIO, BIO_free>;

Input openInput(const Provider& provider, OSSL_CORE_BIO* source) {
  Input input(BIO_new_from_core_bio(provider.library(), source));
  if (!input) throw std::bad_alloc();
  return input;
}

// The block may be an ordinary private key, so it is wiped.
struct PemBlock : NonCopyable {
  ~PemBlock() override {
    OPENSSL_free(label);
    OPENSSL_free(headers);
    OPENSSL_clear_free(body, size);
  }

  char* label = nullptr;
  char* headers = nullptr;
  uint8_t* body = nullptr;
  long size = 0;
};

struct DerPrefix : NonCopyable {
  ~DerPrefix() override { wipe(bytes); }

  std::array<uint8_t, vault::kMaxReference + 1> bytes{};
  size_t size = 0;
};

// A reference pins its key by the hash, so whose key it is does not matter.
pxc_vault_key_info findKeyOfAnyOwner(const Provider& provider, const std::string& name) {
  try {
    return findKey(provider, name);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_NO_SUCH_KEY) throw;
    for (const pxc_vault_key_info& key : provider.keyring().list()) {
      if (key.name == name) return key;
    }
    throw;
  }
}

// Throws unless the vault has the very key that the reference was made for.
pxc_vault_key_info resolve(const Provider& provider, const vault::Reference& reference) {
  const pxc_vault_key_info found = findKeyOfAnyOwner(provider, reference.keyName);
  plugin::Hasher hasher(provider.library(), vault::knownHash(PXC_VAULT_SHA256).name);
  hasher.update(plugin::encodedPublicKey(found));
  if (hasher.finish() != reference.publicKeyHash) {
    fail(PXC_ERROR_WRONG_KEY,
         "the vault's key '{}' is not the one that this reference file was made for; check the socket, or "
         "have 'pixelcrypt-vault reference' write a new file for that key",
         found.name);
  }
  return found;
}

// A decoder has no state, so its context is the provider's.
void* newDecoder(void* provider) { return provider; }
void freeDecoder(void* /*provider*/) {}

int decodesSelection(void* /*provider*/, int selection) {
  return static_cast<int>(selection == 0 || (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) != 0);
}

// This first step already asks the vault, since OpenSSL's file loader discards the errors of the second.
int decodePem(void* context, OSSL_CORE_BIO* source, int selection, OSSL_CALLBACK* accept, void* argument,
              OSSL_PASSPHRASE_CALLBACK* /*ask*/, void* /*askArgument*/) {
  const Provider& provider = Provider::from(context);
  return provider.guard([&] {
    PemBlock block;
    if (PEM_read_bio(openInput(provider, source).get(), &block.label, &block.headers, &block.body,
                     &block.size) != 1 ||
        std::string_view(block.label) != vault::kReferenceLabel || decodesSelection(context, selection) == 0)
      return 1;
    const vault::Reference reference = vault::requireReference(viewOf(block.body, block.size));
    const char* type = typeName(resolve(provider, reference).type);
    int kind = OSSL_OBJECT_PKEY;
    const std::array description = {
        OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &kind),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, const_cast<char*>(type), 0),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_STRUCTURE, const_cast<char*>(kProviderName),
                                         0),
        OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_DATA, block.body, block.size),
        OSSL_PARAM_construct_end()};
    return accept(description.data(), argument);
  });
}

template <pxc_vault_key_type Type>
int decodeDer(void* context, OSSL_CORE_BIO* source, int /*selection*/, OSSL_CALLBACK* accept, void* argument,
              OSSL_PASSPHRASE_CALLBACK* /*ask*/, void* /*askArgument*/) {
  const Provider& provider = Provider::from(context);
  return provider.guard([&] {
    DerPrefix der;
    if (BIO_read_ex(openInput(provider, source).get(), der.bytes.data(), der.bytes.size(), &der.size) != 1)
      return 1;
    const std::optional<vault::Reference> reference = vault::parseReference({der.bytes.data(), der.size});
    if (!reference) return 1;
    const pxc_vault_key_info found = resolve(provider, *reference);
    return std::string_view(typeName(found.type)) == typeName(Type)
               ? offerKey(provider, found, Halves::Both, accept, argument)
               : 1;
  });
}

// OpenSSL calls this only if it has passed over our key manager for another, which could not use the key.
int refuseExport(void* /*context*/, const void* /*reference*/, size_t /*size*/, OSSL_CALLBACK* /*accept*/,
                 void* /*argument*/) {
  return 0;
}

template <OSSL_FUNC_decoder_decode_fn* Decode>
OSSL_ALGORITHM decoder(const char* output, const char* properties) {
  static const std::array kFunctions = {
      PXC_DISPATCH(DECODER_NEWCTX, decoder_newctx, newDecoder),
      PXC_DISPATCH(DECODER_FREECTX, decoder_freectx, freeDecoder),
      PXC_DISPATCH(DECODER_DOES_SELECTION, decoder_does_selection, decodesSelection),
      PXC_DISPATCH(DECODER_DECODE, decoder_decode, Decode),
      PXC_DISPATCH(DECODER_EXPORT_OBJECT, decoder_export_object, refuseExport),
      OSSL_DISPATCH{}};
  return {output, properties, kFunctions.data(), "a reference to a key in the pixelcrypt vault"};
}

template <pxc_vault_key_type Type>
OSSL_ALGORITHM derDecoder() {
  return decoder<decodeDer<Type>>(typeName(Type), "provider=pixelcrypt,input=der,structure=pixelcrypt");
}

}  // namespace

const OSSL_ALGORITHM* decoders() {
  static const std::array kDecoders = {decoder<decodePem>("DER", "provider=pixelcrypt,input=pem"),
                                       derDecoder<PXC_VAULT_RSA>(),
                                       derDecoder<PXC_VAULT_RSA_PSS>(),
                                       derDecoder<PXC_VAULT_P256>(),
                                       derDecoder<PXC_VAULT_ED25519>(),
                                       derDecoder<PXC_VAULT_X25519>(),
                                       OSSL_ALGORITHM{}};
  return kDecoders.data();
}

}  // namespace pxc::provider
