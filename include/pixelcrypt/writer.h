/* libpixelcrypt-player's writer: makes a sealed file from an application's own encoded packets. They are in
 * host memory already, so it encrypts on the CPU and needs no GPU. The key stays in this process until the
 * writer is destroyed.
 *
 * The conventions of status.h hold, but a failure's reason comes from pxc_player_error_message(). */
#ifndef PIXELCRYPT_WRITER_H
#define PIXELCRYPT_WRITER_H

#include <pixelcrypt/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pxc_writer pxc_writer;

PXC_API const char* pxc_player_error_message(void); /* NOLINT(readability-redundant-declaration) */

/* Give either `key_file` or `recipients`. */
typedef struct pxc_writer_options {
  size_t struct_size;
  const char* path;     /* a new file; an existing one is PXC_ERROR_EXISTS */
  const char* key_file; /* its first key is used */
  const char* title;    /* may be NULL */
  /* Up to 4,096 public keys, as "age1...". A malformed one is PXC_ERROR_WRONG_KEY; one of low order fails the
   * first packet with PXC_ERROR_WEAK_KEY. */
  const char* const* recipients;
  size_t recipient_count;
} pxc_writer_options;

PXC_API pxc_status pxc_writer_create(const pxc_writer_options* options, pxc_writer** writer);
/* A file that is not finished is left cut off, for `unpack --salvage`, or is removed if it has no packet. */
PXC_API void pxc_writer_destroy(pxc_writer* writer);

typedef struct pxc_writer_track {
  size_t struct_size;
  const char* codec; /* FFmpeg's name for it, such as "h264", "hevc", "aac", "opus" or "subrip" */
  /* Times count in this fraction of a second. */
  uint32_t time_base_numerator;
  uint32_t time_base_denominator;
  /* The codec's own data, as an encoder gives it. For H.264 and H.265 it is needed: either a record of
   * ISO/IEC 14496-15, and then NAL units have lengths; or parameter sets in Annex B, and then they have start
   * codes. */
  const void* config;
  size_t config_size;
  uint32_t width; /* for video; H.264 and H.265 take these two from `config` */
  uint32_t height;
  uint32_t rotation;    /* clockwise: 0, 90, 180 or 270 */
  uint32_t sample_rate; /* for audio */
  uint32_t channels;
  int is_default;
  const char* language; /* these two may be NULL */
  const char* title;
} pxc_writer_track;

/* Add every track before the first packet. They are numbered from 0. The first is the one that is shown, and
 * must be H.264 or H.265 that a GPU can decode; otherwise the call fails with PXC_ERROR_UNSUPPORTED. */
PXC_API pxc_status pxc_writer_add_track(pxc_writer* writer, const pxc_writer_track* track);

typedef struct pxc_writer_packet {
  size_t struct_size;
  uint32_t track;
  int is_key_frame; /* needed only for video */
  const void* data;
  size_t size;
  /* The video starts at 0. Without reordering, the two times are equal. */
  int64_t presentation_time;
  int64_t decoding_time;
  int64_t duration; /* 0 if it is unknown; a subtitle needs one */
} pxc_writer_packet;

/* Give each track's packets in decoding order, and the tracks about in step: up to 16 MiB wait for a track
 * that is behind. A malformed picture is PXC_ERROR_FORMAT, and is left out. After PXC_ERROR_IO, or
 * PXC_ERROR_UNSUPPORTED for pictures that no GPU decodes, the writer can only be destroyed. */
PXC_API pxc_status pxc_writer_write(pxc_writer* writer, const pxc_writer_packet* packet);
/* Ends every track, and waits until the file is on its disk. It needs at least one picture. */
PXC_API pxc_status pxc_writer_finish(pxc_writer* writer);

#ifdef __cplusplus
}
#endif

#endif
