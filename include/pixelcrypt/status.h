/* Results of calls, and the conventions that every header here follows.
 *
 * - A call that can fail returns a pxc_status, and leaves a sentence for pxc_error_message().
 * - A call that makes an object gives it to the caller, who must destroy it. On failure it sets its result to
 *   NULL. A destroy call accepts NULL.
 * - Objects keep alive what they were made from, so they may be destroyed in any order.
 * - Any thread may call. The calls on one engine, and on all that is made from it, are serialised. No call on
 *   an object may overlap its destruction. After fork(), only the parent may use or destroy an engine.
 * - Zero a struct that has a struct_size, then set that field to the struct's sizeof. That goes for a struct
 *   that a call fills, too.
 * - A pointer may be NULL only if its size is 0, or the call says so. None is kept after a call returns,
 *   unless the call says so.
 * - After PXC_ERROR_OUT_OF_MEMORY, an engine and its keys and buffers work again once there is memory.
 * - A lost device does not come back: each call that needs it fails with PXC_ERROR_DEVICE. Destroy calls are
 *   still safe, but cannot wipe its memory. */
#ifndef PIXELCRYPT_STATUS_H
#define PIXELCRYPT_STATUS_H

#define PXC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum pxc_status {
  PXC_OK = 0,

  /* The call was wrong, and changed nothing. */
  PXC_ERROR_ARGUMENT = 1,
  PXC_ERROR_KEY_SIZE = 2,
  PXC_ERROR_IV_SIZE = 3,
  PXC_ERROR_TAG_SIZE = 4,
  PXC_ERROR_OVERLAP = 5,           /* input and output overlap without being the same */
  PXC_ERROR_COUNTER_EXHAUSTED = 6, /* the message is so long that its keystream would repeat */
  PXC_ERROR_LIMIT = 7,             /* a size is past a stated limit */
  PXC_ERROR_STATE = 8,             /* the calls came in the wrong order */
  PXC_ERROR_LENGTH = 9,            /* ECB, CBC or XTS was given a part of a block */
  PXC_ERROR_WEAK_KEY = 10,         /* the halves of an XTS key are equal, or a public key has a low order */

  /* The machine could not do it. */
  PXC_ERROR_UNAVAILABLE = 20, /* no such backend, driver or device */
  PXC_ERROR_UNSUPPORTED = 21, /* the backend lacks the operation */
  PXC_ERROR_OUT_OF_MEMORY = 22,
  PXC_ERROR_DEVICE = 23, /* the device was lost, refused the work, or failed a self-test */
  PXC_ERROR_IO = 24,
  PXC_ERROR_INTERNAL = 25,
  PXC_ERROR_TIMEOUT = 26,
  PXC_ERROR_UNPROTECTED = 27, /* keys or plaintext would be in system RAM; see PXC_ALLOW_UNPROTECTED */
  PXC_ERROR_CANCELLED = 28,   /* a progress callback asked to stop */

  /* The data is not what was sealed. */
  PXC_ERROR_AUTHENTICATION = 40,
  PXC_ERROR_WRONG_KEY = 41,
  PXC_ERROR_MISSING = 42,   /* a message came before one that should precede it */
  PXC_ERROR_REPEATED = 43,  /* a message came again */
  PXC_ERROR_TRUNCATED = 44, /* a track ended without its last message */
  PXC_ERROR_PADDING = 45,

  /* The data cannot be understood. */
  PXC_ERROR_FORMAT = 60,
  PXC_ERROR_VERSION = 61, /* a later release wrote it */

  /* The vault refused the request. */
  PXC_ERROR_NO_SUCH_KEY = 80,
  /* The key is not for that use, the caller is not its owner, or the daemon is not trusted. */
  PXC_ERROR_DENIED = 81,
  PXC_ERROR_EXISTS = 82
} pxc_status;

/* Why this thread's latest failed call failed, or "" if none has. The library owns the text, which lasts
 * until the thread fails again or ends. It never holds a secret. */
PXC_API const char* pxc_error_message(void);

#ifdef __cplusplus
}
#endif
#endif
