/* A desktop that is sent as encrypted updates, and is decrypted and drawn inside the receiver's GPU.
 * examples/thin_client.c uses all that is needed, and docs/desktop.md says how it works.
 *
 * The application carries messages from the sender to the receiver, and requests the other way. Keep each
 * whole. The receiver's first request offers a public key, to which the sender wraps a fresh stream key. That
 * does not tell either who the other is, so the transport must authenticate both ends, as TLS can. */
#ifndef PIXELCRYPT_DESKTOP_H
#define PIXELCRYPT_DESKTOP_H

#include <pixelcrypt/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A message or a request. The object that gave it owns the data, which lasts until the next call on that
 * object. Its size is 0 if there is none. */
typedef struct pxc_desktop_packet {
  size_t struct_size;
  const void* data;
  size_t size;
} pxc_desktop_packet;

/* The sender. It needs no GPU, serves one receiver, and is for one thread at a time. */
typedef struct pxc_desktop_sender pxc_desktop_sender;

/* For pxc_desktop_sender_options: never use JPEG. */
#define PXC_DESKTOP_LOSSLESS UINT64_C(1)

typedef struct pxc_desktop_sender_options {
  size_t struct_size;
  uint64_t flags;
  uint64_t quality; /* JPEG quality, 1 to 100; 0 for 80 */
} pxc_desktop_sender_options;

/* `options` may be NULL. */
PXC_API pxc_status pxc_desktop_sender_create(const pxc_desktop_sender_options* options,
                                             pxc_desktop_sender** sender);
PXC_API void pxc_desktop_sender_destroy(pxc_desktop_sender* sender);

/* The order of a pixel's four bytes. */
typedef enum pxc_pixel_format { PXC_PIXELS_BGRA = 0, PXC_PIXELS_RGBA = 1 } pxc_pixel_format;

typedef struct pxc_pixels {
  size_t struct_size;
  const void* data; /* the top row first */
  size_t stride;    /* bytes from one row to the next; 0 if there is no gap */
  uint32_t width;
  uint32_t height;
  pxc_pixel_format format;
} pxc_pixels;

typedef struct pxc_rectangle {
  int32_t x;
  int32_t y;
  uint32_t width;
  uint32_t height;
} pxc_rectangle;

/* Copies what may have changed from the whole desktop, which has up to 8192 pixels a side. Alpha is ignored.
 * The rectangles may overlap and are clipped; with NULL and 0, or at a new size, everything is taken. */
PXC_API pxc_status pxc_desktop_sender_update(pxc_desktop_sender* sender, const pxc_pixels* desktop,
                                             const pxc_rectangle* damage, size_t damage_count);
/* Copies the cursor's shape, which has up to 256 pixels a side, with premultiplied alpha, and holds its hot
 * spot. */
PXC_API pxc_status pxc_desktop_sender_set_cursor(pxc_desktop_sender* sender, const pxc_pixels* shape,
                                                 uint32_t hot_x, uint32_t hot_y);
/* A place off the desktop hides the cursor, as it is at first. */
PXC_API pxc_status pxc_desktop_sender_move_pointer(pxc_desktop_sender* sender, int32_t x, int32_t y);

/* Asks for frames of about this many bytes, for a slow link. The JPEG quality then falls as far as 15, and
 * what went as JPEG goes again a little at a time. Text is never degraded, so a frame may still be larger.
 * With 0, only the cursor, key frames and small changes such as a key's echo go, and the rest waits. The
 * budget starts at UINT64_MAX. */
PXC_API pxc_status pxc_desktop_sender_set_budget(pxc_desktop_sender* sender, uint64_t bytes);

/* Takes one of the receiver's requests. A public key of low order is PXC_ERROR_WEAK_KEY. A request that is
 * refused changes nothing. Fails with PXC_ERROR_STATE after fork(). */
PXC_API pxc_status pxc_desktop_sender_accept(pxc_desktop_sender* sender, const void* request, size_t size);

/* Gives the next message, if there is anything to say. Send it, and call again until there is none: a frame
 * may take several. A frame holds all changes since the one before, so for a slow receiver just call less
 * often. `microseconds` is from a steady clock, and not negative. Call at least ten times a second even when
 * nothing changes: that is when what went as JPEG goes again without loss. Fails with PXC_ERROR_STATE after
 * fork(). If a frame cannot be made, the next is a key frame. */
PXC_API pxc_status pxc_desktop_sender_next(pxc_desktop_sender* sender, int64_t microseconds,
                                           pxc_desktop_packet* message);
/* Ends the messages with one that tells the receiver that nothing was cut off. Later changes go only in
 * answer to a new offer of a key. */
PXC_API pxc_status pxc_desktop_sender_finish(pxc_desktop_sender* sender);

/* The receiver. It needs a vk engine, and <pixelcrypt/vulkan.h> gives its images. */
typedef struct pxc_desktop_receiver pxc_desktop_receiver;

typedef struct pxc_desktop_receiver_options {
  size_t struct_size;
  uint64_t messages_in_flight; /* 1 to 16; 0 for 3 */
} pxc_desktop_receiver_options;

/* `options` may be NULL. It makes its first key pair, so a request is waiting. */
PXC_API pxc_status pxc_desktop_receiver_create(pxc_engine* engine,
                                               const pxc_desktop_receiver_options* options,
                                               pxc_desktop_receiver** receiver);
/* Waits for the messages in flight, and destroys the images and the semaphore. */
PXC_API void pxc_desktop_receiver_destroy(pxc_desktop_receiver* receiver);

/* Makes a fresh key pair, and a request that offers it. Call it for each new connection, and whenever a new
 * stream key is wanted. The picture stays, and the old key serves until the new one has come. An earlier
 * offer that is still open is dropped, and its answer will be refused. */
PXC_API pxc_status pxc_desktop_receiver_rekey(pxc_desktop_receiver* receiver);
/* Gives the request that is waiting, if any, and gives it only once. Call it after each create, rekey and
 * poll. */
PXC_API pxc_status pxc_desktop_receiver_next_request(pxc_desktop_receiver* receiver,
                                                     pxc_desktop_packet* request);

/* Copies a message and starts the device on it. It waits only if too many are in flight, or if the message
 * brings a key or a new size, needs more memory or is out of order. A bad message does not fail this call,
 * but the next poll. */
PXC_API pxc_status pxc_desktop_receiver_submit(pxc_desktop_receiver* receiver, const void* message,
                                               size_t size);

/* The state after the messages that have been accepted. */
typedef struct pxc_desktop_state {
  size_t struct_size;
  uint64_t pictures; /* how many whole frames have changed the desktop's pixels */
  uint64_t keys;     /* how many stream keys have come */
  int64_t time;      /* as given to the sender */
  uint32_t width;    /* 0 before the first frame */
  uint32_t height;
  uint32_t in_flight; /* messages that are not yet counted here */
  int partial;        /* nonzero if the image holds only a part of its latest frame */
  int ended;          /* nonzero once the sender's last message has come */
  int cursor_shown;
  int32_t pointer_x;
  int32_t pointer_y;
  uint32_t cursor_width;
  uint32_t cursor_height;
  uint32_t cursor_hot_x;
  uint32_t cursor_hot_y;
} pxc_desktop_state;

/* Takes the verdicts on the messages that are done, or with `wait` on them all, and fills `state` if it is
 * not NULL.
 *
 * It then fails if a message has been refused since the last poll, with the first reason:
 * PXC_ERROR_AUTHENTICATION, _REPEATED, _MISSING, _WEAK_KEY, _FORMAT, _VERSION or _LIMIT. A refused message
 * changes nothing, and the receiver stays usable: it has a request waiting that fixes any gap, for a key
 * frame or, where that would not help, for a new key. */
PXC_API pxc_status pxc_desktop_receiver_poll(pxc_desktop_receiver* receiver, int wait,
                                             pxc_desktop_state* state);

#ifdef __cplusplus
}
#endif
#endif
