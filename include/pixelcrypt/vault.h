/* The client of pixelcrypt-vault, in libpixelcrypt-vault. It needs no CUDA, and never sees a private key.
 *
 * Unlike an engine, a client may be used by many threads at once, and by both sides of a fork(). It connects
 * when it is first used, and again when the daemon has restarted. A call that cannot be done within the
 * deadline fails with PXC_ERROR_TIMEOUT. Messages come from pxc_vault_error_message(), not
 * pxc_error_message().
 *
 * A batch gives each message a status, and returns the first that is not PXC_OK. A message that fails has its
 * output, output_size and iv left alone. A client stays usable after any failure. */
#ifndef PIXELCRYPT_VAULT_H
#define PIXELCRYPT_VAULT_H

#include <pixelcrypt/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pxc_vault pxc_vault;

/* A key's id. It stays the same across restarts, and a new key under an old name gets a new id. */
typedef uint64_t pxc_vault_key;

typedef struct pxc_vault_options {
  size_t struct_size;
  const char* socket; /* NULL for $PIXELCRYPT_VAULT_SOCKET, or else /run/pixelcrypt/vault.sock */
  /* A name or number; NULL for $PIXELCRYPT_VAULT_USER. Without either, the daemon must be root, the caller's
   * user, or the owner of a socket folder that only it can write. */
  const char* daemon_user;
  uint64_t deadline_ms; /* for connecting, and for each answer; 0 for 10 seconds */
} pxc_vault_options;

/* Reads the environment now, and does not connect. The options may be NULL. */
PXC_API pxc_status pxc_vault_create(const pxc_vault_options* options, pxc_vault** vault);
PXC_API void pxc_vault_destroy(pxc_vault* vault);
/* As pxc_error_message(), for the calls in this header. */
PXC_API const char* pxc_vault_error_message(void);

typedef enum pxc_vault_key_type {
  PXC_VAULT_AES = 1,
  PXC_VAULT_RSA = 2,
  PXC_VAULT_RSA_PSS = 3, /* signs with PSS alone, and only as its public key's parameters allow */
  PXC_VAULT_P256 = 4,
  PXC_VAULT_P384 = 5,
  PXC_VAULT_ED25519 = 6,
  PXC_VAULT_X25519 = 7,
  PXC_VAULT_HMAC_SHA256 = 8
} pxc_vault_key_type;

#define PXC_VAULT_USE_SIGN 1u
#define PXC_VAULT_USE_DECRYPT 2u
#define PXC_VAULT_USE_ENCRYPT 4u
#define PXC_VAULT_USE_DERIVE 8u

#define PXC_VAULT_MAX_NAME 64
#define PXC_VAULT_MAX_PUBLIC_KEY 768
#define PXC_VAULT_MAX_SIGNATURE 512
#define PXC_VAULT_MAX_CBC_SIZE 524288
#define PXC_VAULT_MAX_MESSAGE 524288
#define PXC_VAULT_MAX_KEY_TO_WRAP 4096
#define PXC_VAULT_MAX_SHARED_SECRET 48
#define PXC_VAULT_MAC_SIZE 32
#define PXC_VAULT_GCM_NONCE_SIZE 12
#define PXC_VAULT_GCM_TAG_SIZE 16

typedef struct pxc_vault_key_info {
  size_t struct_size;
  pxc_vault_key key;
  char name[PXC_VAULT_MAX_NAME + 1]; /* ASCII letters, digits, '.', '_' and '-' */
  pxc_vault_key_type type;
  uint32_t bits;
  uint32_t uses;
  uint32_t owner; /* a user id */
  size_t public_key_size;
  uint8_t public_key[PXC_VAULT_MAX_PUBLIC_KEY]; /* SubjectPublicKeyInfo in DER; none for AES or HMAC */
} pxc_vault_key_info;

/* A bare name finds only the caller's own key, or root's. Another owner's is "OWNER/NAME", with that user's
 * name or number. A key that the caller may not use is PXC_ERROR_NO_SUCH_KEY here and everywhere, like one
 * that is not there. A failure leaves `info` as it was. */
PXC_API pxc_status pxc_vault_find(pxc_vault* vault, const char* name, pxc_vault_key_info* info);
/* Visits the keys that the caller may use, in the order of their names. Anyone can grant a key to the
 * caller, so check its `owner`. The visitor runs on the calling thread, and may call the vault; its `info`
 * lasts until it returns. A failure comes before any visit. */
PXC_API pxc_status pxc_vault_list(pxc_vault* vault,
                                  void (*visit)(const pxc_vault_key_info* info, void* context),
                                  void* context);

typedef enum pxc_vault_hash {
  PXC_VAULT_NO_HASH = 0,
  PXC_VAULT_SHA1 = 1,
  PXC_VAULT_SHA224 = 2,
  PXC_VAULT_SHA256 = 3,
  PXC_VAULT_SHA384 = 4,
  PXC_VAULT_SHA512 = 5
} pxc_vault_hash;

typedef enum pxc_vault_scheme {
  /* With no hash, the input is padded as it is: it is a DigestInfo already. */
  PXC_VAULT_RSA_PKCS1 = 1,
  PXC_VAULT_RSA_PSS_SIGNATURE = 2,
  /* With no hash, the digest may have 1 to 64 bytes. The signature is DER, or r and s in 32 bytes each for
   * P-256 and 48 for P-384. */
  PXC_VAULT_ECDSA_DER = 3,
  PXC_VAULT_ECDSA_RAW = 4,
  /* Ed25519, which takes no hash. The input is the message itself, of up to PXC_VAULT_MAX_MESSAGE bytes. */
  PXC_VAULT_EDDSA = 5
} pxc_vault_scheme;

#define PXC_VAULT_SALT_AS_HASH (-1)
#define PXC_VAULT_SALT_LONGEST (-2)

typedef struct pxc_vault_signing {
  size_t struct_size;
  pxc_vault_scheme scheme;
  pxc_vault_hash hash;      /* the hash that made the digests */
  pxc_vault_hash mgf1_hash; /* for PSS; with none, `hash` */
  int32_t salt_size;        /* for PSS: bytes, or one of the two above */
} pxc_vault_signing;

typedef struct pxc_vault_oaep {
  size_t struct_size;
  pxc_vault_hash hash;
  pxc_vault_hash mgf1_hash; /* with none, `hash` */
  const uint8_t* label;     /* of up to 1,024 bytes */
  size_t label_size;
} pxc_vault_oaep;

typedef struct pxc_vault_message {
  pxc_vault_key key;
  const uint8_t* input;
  size_t input_size;
  uint8_t* output;    /* may be the input */
  size_t output_size; /* capacity; on success, bytes written. Too little is PXC_ERROR_LIMIT */
  uint8_t* iv;        /* for AES-CBC, 16 bytes. As in OpenSSL, it becomes the IV that continues the chain */
  pxc_status status;
} pxc_vault_message;

/* Each input is a digest, except with PXC_VAULT_EDDSA. No signature is longer than PXC_VAULT_MAX_SIGNATURE.
 */
PXC_API pxc_status pxc_vault_sign(pxc_vault* vault, const pxc_vault_signing* signing,
                                  pxc_vault_message* messages, size_t count);
/* RSA-OAEP. Whatever is wrong with a ciphertext, the status is PXC_ERROR_PADDING. The caller wipes the
 * output; the client keeps no copy. */
PXC_API pxc_status pxc_vault_decrypt(pxc_vault* vault, const pxc_vault_oaep* oaep,
                                     pxc_vault_message* messages, size_t count);
/* RSA with PKCS#1 v1.5 padding, for formats that cannot use OAEP. A wrong padding is not reported: by
 * implicit rejection, it gives PXC_OK and a synthetic message, always the same for that ciphertext. So the
 * caller must authenticate what it gets. Only a ciphertext that is not below the modulus is
 * PXC_ERROR_PADDING. Give each output room for the modulus's size, and wipe it. */
PXC_API pxc_status pxc_vault_decrypt_pkcs1(pxc_vault* vault, pxc_vault_message* messages, size_t count);
/* Each input is whole blocks, up to PXC_VAULT_MAX_CBC_SIZE bytes. There is no padding, and no authentication.
 * Send the parts of a longer message in separate calls, with the same iv. If the ivs of two messages in one
 * call overlap, every message fails with PXC_ERROR_ARGUMENT. A long call may use up to 8 threads. */
PXC_API pxc_status pxc_vault_encrypt_cbc(pxc_vault* vault, pxc_vault_message* messages, size_t count);
PXC_API pxc_status pxc_vault_decrypt_cbc(pxc_vault* vault, pxc_vault_message* messages, size_t count);

typedef struct pxc_vault_bytes {
  const uint8_t* data;
  size_t size;
} pxc_vault_bytes;

/* AES-GCM. Leave each iv NULL: the output is then a random nonce, the ciphertext and the tag, which
 * pxc_vault_decrypt_gcm() takes as it is. One key may encrypt 2^32 such messages. Where a format dictates the
 * nonce, iv has its PXC_VAULT_GCM_NONCE_SIZE bytes, which are only read, and must never repeat under one key;
 * the nonce is then in neither the output nor the input.
 *
 * `associated` is NULL, or has each message's associated data. That and the plaintext together have up to
 * PXC_VAULT_MAX_MESSAGE bytes. A ciphertext that was changed, or is for another key or other associated data,
 * is PXC_ERROR_AUTHENTICATION. The client keeps no copy of a plaintext. */
PXC_API pxc_status pxc_vault_encrypt_gcm(pxc_vault* vault, const pxc_vault_bytes* associated,
                                         pxc_vault_message* messages, size_t count);
PXC_API pxc_status pxc_vault_decrypt_gcm(pxc_vault* vault, const pxc_vault_bytes* associated,
                                         pxc_vault_message* messages, size_t count);

typedef enum pxc_vault_wrapping {
  PXC_VAULT_AES_KW = 1, /* RFC 3394, for a multiple of 8 bytes from 16 */
  PXC_VAULT_AES_KWP = 2 /* RFC 5649, for any size from 1 */
} pxc_vault_wrapping;

/* AES key wrap of the caller's keys, of up to PXC_VAULT_MAX_KEY_TO_WRAP bytes. A wrapped key is longer by 8
 * bytes, after padding to a multiple of 8. One that was changed, or is for another key, is
 * PXC_ERROR_AUTHENTICATION. The caller wipes an unwrapped key; the client keeps no copy. */
PXC_API pxc_status pxc_vault_wrap(pxc_vault* vault, pxc_vault_wrapping wrapping, pxc_vault_message* messages,
                                  size_t count);
PXC_API pxc_status pxc_vault_unwrap(pxc_vault* vault, pxc_vault_wrapping wrapping,
                                    pxc_vault_message* messages, size_t count);

/* HMAC-SHA-256 of inputs of up to PXC_VAULT_MAX_MESSAGE bytes. To verify, compare in constant time. */
PXC_API pxc_status pxc_vault_mac(pxc_vault* vault, pxc_vault_message* messages, size_t count);

/* ECDH. Each input is a peer's public key: an uncompressed point of the key's curve, which starts with 4, or
 * X25519's 32 bytes. One that is not on the curve, or has a low order, is PXC_ERROR_WEAK_KEY. The output is
 * the raw shared secret, for a key derivation function. The caller wipes it; the client keeps no copy. */
PXC_API pxc_status pxc_vault_derive(pxc_vault* vault, pxc_vault_message* messages, size_t count);

#ifdef __cplusplus
}
#endif
#endif
