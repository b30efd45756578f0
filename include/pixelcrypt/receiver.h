/* Opens the messages of a sealed stream (docs/format.md), checking that none is changed, missing or
 * repeated. Pictures are decrypted and decoded on the device; <pixelcrypt/vulkan.h> gives their image. */
#ifndef PIXELCRYPT_RECEIVER_H
#define PIXELCRYPT_RECEIVER_H

#include <pixelcrypt/cipher.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pxc_receiver pxc_receiver;

/* `key` is the user's key, imported with no cipher. The receiver works on that key's engine, and does not
 * need the key or the preamble afterwards. Fails with PXC_ERROR_WRONG_KEY if the stream was sealed with
 * another. */
PXC_API pxc_status pxc_receiver_create(const pxc_key* key, const void* preamble, size_t preamble_size,
                                       pxc_receiver** receiver);
PXC_API void pxc_receiver_destroy(pxc_receiver* receiver);

/* What an authenticated message says of itself. */
typedef struct pxc_frame_info {
  size_t struct_size;
  uint64_t counter;
  int64_t time; /* in the track's time base */
  int64_t previous_time;
  int last;              /* nonzero for the empty message that ends a track */
  uint32_t shown_width;  /* with rotation and pixel aspect applied; 0 if there is no picture */
  uint32_t shown_height; /* as shown_width */
  uint64_t payload_size;
} pxc_frame_info;

/* Each of these takes a track's next message, and returns when the device is done with it. `info` may be
 * NULL. A failure leaves the receiver, its picture and `info` as they were.
 *
 * decode updates the picture, and needs a vk engine; an H.264 one is PXC_ERROR_UNSUPPORTED. check only
 * authenticates, for a frame that is too late to show. read gives the plaintext to the caller, for audio or
 * H.264; `payload` needs at most `size` bytes, and what a forged message wrote there is zeroed. */
PXC_API pxc_status pxc_receiver_decode(pxc_receiver* receiver, uint32_t track, const void* message,
                                       size_t size, pxc_frame_info* info);
PXC_API pxc_status pxc_receiver_check(pxc_receiver* receiver, uint32_t track, const void* message,
                                      size_t size, pxc_frame_info* info);
PXC_API pxc_status pxc_receiver_read(pxc_receiver* receiver, uint32_t track, const void* message, size_t size,
                                     pxc_memory payload, pxc_frame_info* info);

#define PXC_MAX_BATCH_PICTURES 64

typedef struct pxc_sealed_message {
  const void* data;
  size_t size;
  pxc_frame_info* info; /* may be NULL */
} pxc_sealed_message;

/* As pxc_receiver_decode on a track's next messages in turn, but each picture gets an image of its own. The
 * receiver keeps those images for later batches, and the device works at once on pictures that fit theirs; so
 * a first batch is no faster than single calls. A message that fails ends the call with its status. `decoded`
 * may be NULL; it gets the count of the messages before that one, which stand. More than
 * PXC_MAX_BATCH_PICTURES messages are PXC_ERROR_LIMIT, and none is decoded. */
PXC_API pxc_status pxc_receiver_decode_batch(pxc_receiver* receiver, uint32_t track,
                                             const pxc_sealed_message* messages, size_t count,
                                             size_t* decoded);

/* Lets each track go on from its start, or from a key frame that skips nothing at this time or later. */
PXC_API pxc_status pxc_receiver_seek(pxc_receiver* receiver, int64_t microseconds);
/* Call when the input ends. Fails with PXC_ERROR_TRUNCATED unless every track has had its last message.
 * It changes nothing. */
PXC_API pxc_status pxc_receiver_finish(pxc_receiver* receiver);

#ifdef __cplusplus
}
#endif
#endif
