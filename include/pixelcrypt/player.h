/* libpixelcrypt-player: plays a sealed file, or Common Encryption from files, DASH or HLS. It decrypts and
 * decodes in the GPU, and gives pictures on the application's Vulkan device or in its OpenGL context. Audio
 * and subtitles are decoded on the host. It opens no window and no audio device, and changes no signal or log
 * setting.
 *
 * The order of calls is: open; load or import keys; start; then update and draw until the end.
 *
 * The conventions of status.h hold, but a failure's reason comes from pxc_player_error_message(). The calls
 * on one player are serialised, except pxc_player_read_audio. Times are in microseconds from the video's
 * start. Strings that come from the file may hold any bytes, so escape them before they go to a terminal. */
#ifndef PIXELCRYPT_PLAYER_H
#define PIXELCRYPT_PLAYER_H

#include <pixelcrypt/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pxc_player pxc_player;

/* As pxc_error_message, for the calls of this library. */
PXC_API const char* pxc_player_error_message(void);

typedef enum pxc_player_message_kind {
  PXC_PLAYER_NOTICE = 0,
  PXC_PLAYER_WARNING = 1,
  PXC_PLAYER_RISK = 2 /* keys or pictures are less protected than they could be; show it to the user */
} pxc_player_message_kind;

/* Give either `location` or `read`. The callbacks and `user` are kept until the player is destroyed. A
 * callback may run on a thread of the library's, and must not call the player. */
typedef struct pxc_player_source {
  size_t struct_size;
  const char* location; /* a path, "-" for standard input, or an http(s) URL; it may be a manifest's */
  /* Waits for at least one byte, and returns the count: 0 at the end, and negative after a failure. */
  int64_t (*read)(void* user, void* to, size_t size);
  /* Sets where the next read begins, and returns 0 if it did. NULL if the source cannot seek. */
  int (*seek)(void* user, uint64_t offset);
  uint64_t size; /* of all that `read` can give, or 0 if that is unknown */
  void (*message)(void* user, pxc_player_message_kind kind, const char* text); /* may be NULL */
  void* user;
  /* Further files of the title at `location`, such as its audio, subtitles or segments. They are not kept. */
  const char* const* more_locations;
  size_t more_location_count;
} pxc_player_source;

/* Reads the file's clear header. It needs no key and no device. */
PXC_API pxc_status pxc_player_open(const pxc_player_source* source, pxc_player** player);
/* Wipes the keys from the device. It waits for a `read` callback that is running. Finish using the player's
 * image first. With PXC_PLAYER_OPENGL, the player's context must be current. */
PXC_API void pxc_player_destroy(pxc_player* player);

typedef struct pxc_player_info {
  size_t struct_size;
  const char* name; /* the location, without a URL's password or query */
  int64_t duration; /* the longest that the header declares, or 0 if it declares none */
  /* As shown: upright, and with square pixels. They are 0 until the start if a manifest does not say. */
  uint32_t width;
  uint32_t height;
  int can_seek;
  int wants_video_decoder; /* give it a device with PXC_VULKAN_DECODE_ flags, if there is one */
  /* These are encrypted, so they are empty until the player has started. */
  const char* title;
  uint32_t track_count;
  uint32_t chapter_count;
  int is_live; /* its times count from where the player joins it */
} pxc_player_info;

/* Here and below, the player owns the strings. They are never NULL, and last until it is destroyed. */
PXC_API pxc_status pxc_player_get_info(const pxc_player* player, pxc_player_info* info);

/* Each takes a key file or an age identity file, by its path or its contents, in place of any earlier one.
 * The keys stay in locked memory until pxc_player_start moves them to the device; wipe your own copy of the
 * contents. They fail with PXC_ERROR_IO if the file cannot be read, and with PXC_ERROR_WRONG_KEY if it is
 * malformed or under a passphrase. The path may be "pixelcrypt:NAME", as in pxc_identity_load. */
PXC_API pxc_status pxc_player_load_keys(pxc_player* player, const char* path);
PXC_API pxc_status pxc_player_import_keys(pxc_player* player, const void* contents, size_t size);

/* There is no clock: each update gives the next picture or more audio, and waits for the source if it must. A
 * manifest is read in its best quality, whatever the bandwidth. */
#define PXC_PLAYER_UNTIMED UINT64_C(0x100)
/* Work on the GPU of the OpenGL context that is current, for pxc_player_draw_gl. That context must be current
 * for that call and for pxc_player_destroy. */
#define PXC_PLAYER_OPENGL UINT64_C(0x200)

/* A track is chosen by its number, which counts from 1 within its kind, or by one of these. */
#define PXC_TRACK_DEFAULT 0 /* the default or first audio track; a subtitle that is default or forced */
#define PXC_TRACK_NONE (-1)

typedef struct pxc_player_options {
  size_t struct_size;
  uint64_t flags; /* PXC_PLAYER_UNTIMED, PXC_PLAYER_OPENGL and PXC_ALLOW_UNPROTECTED */
  /* The device is borrowed, on the terms of vulkan.h. With neither it nor PXC_PLAYER_OPENGL, the player opens
   * the best one. */
  const pxc_vulkan_device* device;
  int64_t start;
  int32_t audio_track;
  int32_t subtitle_track;
  /* The format of pxc_player_read_audio: 8000 to 384000 Hz, and 1 to 8 channels in the order of WAVE files.
   * With both 0, no audio is decoded. */
  uint32_t audio_rate;
  uint32_t audio_channels;
  int64_t audio_latency; /* the audio device's delay beyond one buffer; at most 10 seconds */
  /* The library cannot see your window. If its pictures may cross system RAM, say why, as in "the display is
   * remote". NULL or "" says that they do not. */
  const char* window_detour;
} pxc_player_options;

/* `options` may be NULL. Without PXC_ALLOW_UNPROTECTED, a GPU that shares system RAM, decoding on the CPU
 * and a window's detour fail with PXC_ERROR_UNPROTECTED; a later update may too, if the stream changes.
 *
 * The keys are used up once the options are found well formed. After any later failure, such as a wrong key
 * or a track that is not there, the player can only be destroyed. */
PXC_API pxc_status pxc_player_start(pxc_player* player, const pxc_player_options* options);

/* The calls below fail with PXC_ERROR_STATE until the player has started. */

/* If the player opened the device, destroy what you make on it before the player. Other players of the
 * process may be using that device on other queues, so wait for this one's queues, and never call
 * vkDeviceWaitIdle. Its `queue` does compute and transfers, and may lack graphics. */
PXC_API pxc_status pxc_player_get_vulkan(const pxc_player* player, pxc_vulkan_device* device);

typedef enum pxc_track_kind {
  PXC_TRACK_VIDEO = 0,
  PXC_TRACK_AUDIO = 1,
  PXC_TRACK_SUBTITLE = 2,
  PXC_TRACK_DATA = 3
} pxc_track_kind;

typedef struct pxc_player_track {
  size_t struct_size;
  pxc_track_kind kind;
  int32_t number;
  const char* codec; /* FFmpeg's name for it */
  const char* language;
  const char* title;
  int is_default;
  int is_forced;
  int is_playable; /* 0 for a bitmap subtitle, data, any video but the first, and a codec that FFmpeg lacks */
  int is_selected;
} pxc_player_track;

typedef struct pxc_player_chapter {
  size_t struct_size;
  int64_t start;
  int64_t end;
  const char* title;
} pxc_player_chapter;

/* Indexes count from 0. Chapters are in the order of their starts. */
PXC_API pxc_status pxc_player_get_track(const pxc_player* player, uint32_t index, pxc_player_track* track);
PXC_API pxc_status pxc_player_get_chapter(const pxc_player* player, uint32_t index,
                                          pxc_player_chapter* chapter);
/* Chooses the audio or the subtitles. A track that is not playable fails with PXC_ERROR_UNSUPPORTED. If the
 * source cannot seek, the new track begins after what has been read ahead. */
PXC_API pxc_status pxc_player_select_track(pxc_player* player, pxc_track_kind kind, int32_t number);

/* Goes to the exact time. A timed player that is sent past the end waits on the last picture, as if paused.
 * A source that cannot seek goes only forward, and otherwise fails with PXC_ERROR_UNSUPPORTED. In a live
 * stream, a timed player goes no further than its live position, and then keeps up with that until it is
 * paused or sent back. */
PXC_API pxc_status pxc_player_seek(pxc_player* player, int64_t time);
/* These two are for a timed player. A step pauses, and goes one picture back if `direction` is negative, and
 * otherwise one forward. */
PXC_API pxc_status pxc_player_pause(pxc_player* player, int paused);
PXC_API pxc_status pxc_player_step(pxc_player* player, int direction);

typedef struct pxc_player_state {
  size_t struct_size;
  int64_t position;
  int64_t duration; /* grows if the video outlasts its header's claim, or the header makes none */
  int64_t wait;     /* update again within this time */
  int paused;
  int buffering;
  int ended;  /* all is played, and no track of a sealed file was cut off */
  int redraw; /* the picture or the subtitle has changed since the latest draw */
  int64_t picture_time;
  uint32_t width; /* the current picture's, as shown; 0 if there is none */
  uint32_t height;
  uint64_t shown;       /* counts the pictures that have become the current one */
  uint64_t dropped;     /* counts those that were too late */
  const char* subtitle; /* plain UTF-8, or ""; it lasts until the next update or choice of a track */
} pxc_player_state;

/* Does the work that is due. A timed player does not wait for the source. Every track of a sealed file is
 * authenticated, whether it is played or not. Once an update has failed, every later one fails alike. */
PXC_API pxc_status pxc_player_update(pxc_player* player, pxc_player_state* state);
/* Does no work. It shows the effect of a seek or a pause at once. */
PXC_API pxc_status pxc_player_get_state(const pxc_player* player, pxc_player_state* state);

typedef struct pxc_player_audio {
  size_t struct_size;
  int64_t time;  /* of the first frame */
  size_t frames; /* how many were written */
} pxc_player_audio;

/* Writes interleaved samples; a frame has one for each channel. `audio` may be NULL. An audio thread may call
 * this during any call but start and destroy: it does not decode, and waits only while samples are queued.
 *
 * A timed player fills all `frames`, with silence where it has no audio, and its clock follows these calls.
 * An untimed one gives what it has, up to the next gap. Call it after each update, the last too, until it
 * gives no frames: the next update drops the rest. */
PXC_API pxc_status pxc_player_read_audio(pxc_player* player, float* samples, size_t frames,
                                         pxc_player_audio* audio);

/* The picture is scaled to fit the output, on black, with the subtitles over it. */
typedef struct pxc_player_view {
  size_t struct_size;
  uint32_t width; /* up to 16384; both 0 for the picture's own size */
  uint32_t height;
  const char* caption; /* NULL, or up to 4096 bytes of UTF-8 for the top right corner; it has no markup */
  /* For pxc_player_draw_vulkan: a timeline semaphore, or none. The image is changed only once it has reached
   * the value. Submit the work that signals it first. Reads on the player's own queue need no semaphore. */
  VkSemaphore wait_semaphore;
  uint64_t wait_value;
} pxc_player_view;

/* R8G8B8A8_UNORM, in sRGB, and owned by the player's queue family. It may be sampled or copied from, and must
 * stay in its layout. */
typedef struct pxc_player_image {
  size_t struct_size;
  VkImage image;
  VkFormat format;
  VkImageLayout layout;
  uint32_t width;
  uint32_t height;
  /* A timeline semaphore that reaches the value once the image is drawn. On a device without
   * PXC_VULKAN_TIMELINE_SEMAPHORES there is none, and the image is drawn when the call returns. */
  VkSemaphore semaphore;
  uint64_t value;
} pxc_player_image;

/* A GL_TEXTURE_2D of GL_RGBA8, in sRGB, whose first row is the top of the picture. */
typedef struct pxc_player_texture {
  size_t struct_size;
  uint32_t texture;
  uint32_t width;
  uint32_t height;
} pxc_player_texture;

/* `view` may be NULL. The player owns the result. The next draw overwrites it, or destroys it if the size is
 * another: finish using it before such a draw. No pixel of the picture comes to the host. */
PXC_API pxc_status pxc_player_draw_vulkan(pxc_player* player, const pxc_player_view* view,
                                          pxc_player_image* image);
PXC_API pxc_status pxc_player_draw_gl(pxc_player* player, const pxc_player_view* view,
                                      pxc_player_texture* texture);

#ifdef __cplusplus
}
#endif
#endif
