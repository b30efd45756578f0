/* age v1 files (c2sp.org/age) with X25519 recipients, to and from device memory.
 *
 * On a cuda or vk engine, X25519, HKDF, the header's MAC and the payload all run on the device. The host sees
 * ciphertext, and only the plaintext that you ask for in host memory. A cpu engine does the same work on
 * every core. gl engines fail with PXC_ERROR_UNSUPPORTED.
 *
 * Unlike the other calls on an engine, reads and writes may run at once on several threads. */
#ifndef PIXELCRYPT_AGE_H
#define PIXELCRYPT_AGE_H

#include <pixelcrypt/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One or more X25519 private keys, on an engine. */
typedef struct pxc_identity pxc_identity;
typedef struct pxc_age_file pxc_age_file;

/* Takes every key of an identity file, which is read into locked memory and wiped. It fails with PXC_ERROR_IO
 * if the file cannot be read, and with PXC_ERROR_WRONG_KEY if it is malformed or under a passphrase.
 *
 * The path "pixelcrypt:NAME" is an X25519 key in the vault at $PIXELCRYPT_VAULT_SOCKET. It stays there, and
 * each file that is opened asks the vault for its key. That fails with PXC_ERROR_WRONG_KEY if the vault has
 * no such key, and otherwise as the calls of vault.h do. */
PXC_API pxc_status pxc_identity_load(pxc_engine* engine, const char* path, pxc_identity** identity);
/* As pxc_identity_load, from the file's contents. Wipe your copy. */
PXC_API pxc_status pxc_identity_import(pxc_engine* engine, const void* text, size_t size,
                                       pxc_identity** identity);
/* Makes one key on the device. It cannot be copied or saved, so files for it alone die with it. */
PXC_API pxc_status pxc_identity_generate(pxc_engine* engine, pxc_identity** identity);
/* Copies the keys to another engine, through locked memory. PXC_ERROR_DENIED if they were generated. */
PXC_API pxc_status pxc_identity_copy(const pxc_identity* identity, pxc_engine* engine, pxc_identity** copy);
/* Returns a key's public key, as "age1...", or NULL past the last key. The identity owns the string. */
PXC_API const char* pxc_identity_recipient(const pxc_identity* identity, size_t index);
/* Wipes the keys. Files that are open do not need them. */
PXC_API void pxc_identity_destroy(pxc_identity* identity);

/* Opens a regular file on the identity's engine. It checks the header's MAC and the last chunk, so a file
 * that is cut off fails here, whatever would be read. An armoured file is held in memory, and has at most 256
 * MiB.
 *
 * It fails with PXC_ERROR_FORMAT if this is no age file, PXC_ERROR_WRONG_KEY if it is not for the identity or
 * is under a passphrase, and PXC_ERROR_AUTHENTICATION or PXC_ERROR_TRUNCATED if it is damaged. */
PXC_API pxc_status pxc_age_open(const pxc_identity* identity, const char* path, pxc_age_file** file);
/* As pxc_age_open, for `size` bytes that a callback gives. `read` fills all of `to` and returns 0; anything
 * else is PXC_ERROR_IO. It runs on several threads at once. It and `user` are kept until the file is
 * destroyed. */
PXC_API pxc_status pxc_age_open_callback(const pxc_identity* identity,
                                         int (*read)(void* user, uint64_t offset, void* to, size_t size),
                                         void* user, uint64_t size, pxc_age_file** file);
/* The size of the plaintext, which has been authenticated. It is 0 for NULL. */
PXC_API uint64_t pxc_age_size(const pxc_age_file* file);
/* Waits for work that is queued, and wipes the file's key. */
PXC_API void pxc_age_destroy(pxc_age_file* file);

/* Plaintext from `offset` on, that fills `memory`. With a `row_size`, it is rows of that many bytes, which
 * start `row_stride` apart in the plaintext and lie end to end in the memory. */
typedef struct pxc_age_range {
  uint64_t offset;
  pxc_memory memory;
  uint64_t row_size;
  uint64_t row_stride;
} pxc_age_range;

typedef struct pxc_age_options {
  size_t struct_size;
  /* For a cuda engine: a cudaStream_t in its context, which the work follows; use cudaStreamLegacy for stream
   * 0. It must not be capturing a graph. */
  void* cuda_stream;
  /* For a read on a cuda_stream: 4 aligned bytes of device memory, which you have zeroed. The call then
   * returns once the file has been read and the work is queued, and later work on the stream follows it.
   * Damage is no error of the call's: it makes these bytes nonzero, and the damaged chunk's bytes zeros. Keep
   * all the memory until the stream has done the work. No range may be in host memory. The engine's later
   * calls follow that work too, whatever their streams. */
  pxc_memory verdict;
  /* May be NULL. It runs on the calling thread, about 20 times a second, with counts of plaintext bytes. A
   * nonzero result ends the call with PXC_ERROR_CANCELLED, once any `read` callbacks have returned. */
  int (*progress)(void* user, uint64_t done, uint64_t total);
  void* user;
} pxc_age_options;

/* Reads only the chunks of 64 KiB that the ranges touch, on up to 16 threads. The ranges may be in any order,
 * and may share plaintext, but not memory. One past the plaintext's end is PXC_ERROR_ARGUMENT. `options` may
 * be NULL.
 *
 * No byte is written before its chunk is verified. After a failure the memory is partly written, and the file
 * can still be read. */
PXC_API pxc_status pxc_age_read(pxc_age_file* file, const pxc_age_range* ranges, size_t count,
                                const pxc_age_options* options);

/* Encrypts the parts, end to end, to 1 to 4,096 recipients ("age1..."), and writes the file at the
 * descriptor's position, which it advances. A regular file is written by up to 16 threads. It neither syncs
 * nor closes the descriptor. After a failure, discard what was written. */
PXC_API pxc_status pxc_age_write(pxc_engine* engine, const char* const* recipients, size_t recipient_count,
                                 const pxc_memory* parts, size_t part_count, int descriptor,
                                 const pxc_age_options* options);

#ifdef __cplusplus
}
#endif
#endif
