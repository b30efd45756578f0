/* Keys, and encryption of whole messages, batches and streams.
 *
 * Cipher names and bytes are OpenSSL's:
 *   aes-128-ctr, aes-192-ctr, aes-256-ctr   a 16-byte IV; no authentication
 *   aes-128-gcm, aes-192-gcm, aes-256-gcm   an IV of 1 to 128 bytes, best 12; at most 2^36 - 32 bytes a
 *                                           message and 4 MiB of associated data
 *   aes-128-cbc, aes-192-cbc, aes-256-cbc   a 16-byte IV; no authentication
 *   aes-128-ecb, aes-192-ecb, aes-256-ecb   no IV and no authentication; equal blocks encrypt alike
 *   aes-128-xts, aes-256-xts                two different keys as one; the IV is the first sector's number,
 *                                           in 16 little-endian bytes; no authentication
 *   chacha20                                a 16-byte IV: a little-endian counter of 4 bytes, which carries
 *                                           into the next 4, and the nonce; no authentication
 *   chacha20-poly1305                       a 12-byte IV and a 16-byte tag; at most 2^38 - 64 bytes a
 *                                           message and 4 MiB of associated data
 * Never encrypt two messages with the same key and IV.
 *
 * ECB and CBC pad as PKCS#7 does, unless told not to. Encryption then writes 1 to 16 bytes more than it
 * reads, up to a multiple of 16. Decryption needs room for as much as it reads, and writes less. A peer who
 * can tell whether padding was right can decrypt CBC, so authenticate its ciphertext first.
 *
 * XTS steals ciphertext where a sector is not whole blocks. The last sector may be short, down to a block. */
#ifndef PIXELCRYPT_CIPHER_H
#define PIXELCRYPT_CIPHER_H

#include <pixelcrypt/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pxc_key pxc_key;
typedef struct pxc_stream pxc_stream;

/* Copies a key to the device, for use with `cipher` alone. The library keeps no copy on the host, except on
 * the cpu backend and on gl/fixed; wipe yours. With a NULL cipher the key has 1 to 64 bytes and serves only
 * to derive from. An engine's first key for each cipher waits for that cipher's self-test. */
PXC_API pxc_status pxc_key_import(pxc_engine* engine, const char* cipher, const void* secret, size_t size,
                                  pxc_key** key);
/* As pxc_key_import, from a key file. The file is read into locked memory, which is wiped. It takes the key
 * with that id, or the file's first if `id_size` is 0. It fails with PXC_ERROR_IO if the file cannot be read,
 * and with PXC_ERROR_WRONG_KEY if it is malformed or lacks that id. */
PXC_API pxc_status pxc_key_load(pxc_engine* engine, const char* cipher, const char* path, const void* id,
                                size_t id_size, pxc_key** key);
/* HKDF-SHA256 (RFC 5869) on the device, from a key that has no cipher. The new key has its cipher's size, or
 * 32 bytes with a NULL cipher. `info` has at most 256 bytes. The new key is on the parent's engine, and does
 * not need the parent. */
PXC_API pxc_status pxc_key_derive(const pxc_key* parent, const char* cipher, const void* salt,
                                  size_t salt_size, const void* info, size_t info_size, pxc_key** key);
/* Wipes the key from the device, once no stream uses it. That waits for work that is queued. */
PXC_API void pxc_key_destroy(pxc_key* key);

typedef struct pxc_message {
  size_t struct_size;
  const pxc_key* key;
  const void* iv; /* iv, aad and tag are in host memory */
  size_t iv_size;
  const void* aad;
  size_t aad_size;
  void* tag;       /* written by encryption, read by decryption */
  size_t tag_size; /* 16, unless a protocol fixes 4, 8 or 12 to 15; 0 for a cipher with no tag */
  pxc_memory input;
  pxc_memory output; /* the same place as the input, or apart from it */
  uint64_t written;  /* result: the bytes of output */
  pxc_status status; /* result: PXC_ERROR_AUTHENTICATION or PXC_ERROR_PADDING, if this message failed */
} pxc_message;

/* For pxc_call_options and pxc_stream_options: ECB and CBC take whole blocks. Other ciphers ignore it. */
#define PXC_NO_PADDING UINT64_C(1)

typedef struct pxc_call_options {
  size_t struct_size;
  /* For a cuda engine: a cudaStream_t in its context, which the work follows; use cudaStreamLegacy for stream
   * 0. It must not be capturing a graph. A call that has no tag, no padding to check and no host memory may
   * then return as soon as its work is queued there: keep its CUDA memory until the stream has done it. Every
   * other call returns when its work is done. */
  void* cuda_stream;
  uint64_t flags;
  uint64_t sector_size; /* XTS: 16 bytes to 1 MiB, or 0 for 4,096 */
} pxc_call_options;

/* Each takes one message or a batch. A batch has one cipher, and a key, IV and length for each message. No
 * message's output may overlap another message. `options` may be NULL. If any message is wrong, none is run.
 * A long batch, or a long message in host memory, may use up to 12 threads.
 *
 * If any tag is wrong, decryption returns PXC_ERROR_AUTHENTICATION with that message's output zeroed (in
 * place, that is its input too). The other messages are decrypted as usual. Wrong padding does the same,
 * with PXC_ERROR_PADDING.
 *
 * After any other failure, `written`, `status` and the tags of an encryption mean nothing. If the machine
 * failed, any output may be partly written, so a message that was in place is corrupted. Decryption with a
 * tag zeroes what it wrote and could not verify, unless that is in a lost device's memory. */
PXC_API pxc_status pxc_encrypt(pxc_engine* engine, pxc_message* messages, size_t count,
                               const pxc_call_options* options);
PXC_API pxc_status pxc_decrypt(pxc_engine* engine, pxc_message* messages, size_t count,
                               const pxc_call_options* options);

typedef enum pxc_direction { PXC_ENCRYPT = 1, PXC_DECRYPT = 2 } pxc_direction;

typedef struct pxc_stream_options {
  size_t struct_size;
  pxc_direction direction;
  const void* iv;
  size_t iv_size;
  const void* aad;
  size_t aad_size;
  uint64_t flags;
  uint64_t sector_size;
} pxc_stream_options;

/* One message in pieces of any size: begin, update for each piece, finish, destroy.
 *
 * Decryption with a tag releases nothing until the tag is known to be right, so it takes two passes: give
 * each piece to pxc_stream_authenticate, call pxc_stream_verify, and then update and finish as usual. Keep
 * the ciphertext where nobody can change it between the passes; finish fails if it did change.
 *
 * A wrong call leaves the stream as it was. After any other failure, and after finish, it can only be
 * destroyed. Each call returns when its work is done.
 *
 * begin copies the IV and the associated data, and keeps the key alive. */
PXC_API pxc_status pxc_stream_begin(const pxc_key* key, const pxc_stream_options* options,
                                    pxc_stream** stream);
/* These two are only for decryption with a tag. A wrong tag is PXC_ERROR_AUTHENTICATION. */
PXC_API pxc_status pxc_stream_authenticate(pxc_stream* stream, pxc_memory ciphertext);
PXC_API pxc_status pxc_stream_verify(pxc_stream* stream, const void* tag, size_t tag_size);
/* `output` is the same place as `input`, or apart from it. `written` may be NULL, and is 0 after a failure.
 *
 * ECB and CBC write whole blocks, so an update needs room for 15 bytes more than it reads, and with padding
 * the finish needs room for 16. XTS writes whole sectors, so an update needs room for a sector more, and the
 * finish for a sector. The others write as much as they read, and nothing when they finish. */
PXC_API pxc_status pxc_stream_update(pxc_stream* stream, pxc_memory input, pxc_memory output,
                                     uint64_t* written);
/* `tag` is for encryption with a tag; pass NULL and 0 otherwise. `written` is as for an update. Wrong padding
 * is PXC_ERROR_PADDING, and writes nothing. */
PXC_API pxc_status pxc_stream_finish(pxc_stream* stream, pxc_memory output, uint64_t* written, void* tag,
                                     size_t tag_size);
/* May be called at any point. It wipes what the stream still holds on the device. */
PXC_API void pxc_stream_destroy(pxc_stream* stream);

#ifdef __cplusplus
}
#endif
#endif
