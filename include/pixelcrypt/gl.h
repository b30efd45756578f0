/* Working in the application's own OpenGL context. This header needs none of OpenGL's. */
#ifndef PIXELCRYPT_GL_H
#define PIXELCRYPT_GL_H

#include <pixelcrypt/cipher.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A gl engine, in its shader variant, on the EGL or GLX context that is current: OpenGL 3.3 or OpenGL ES 3.0,
 * or later. That context must be current for every call on the engine and on what is made from it, destroy
 * calls included. Without it a call fails with PXC_ERROR_STATE, and a destroy call cannot wipe or free.
 *
 * Each call puts back the GL state that it changes, and clears the errors that glGetError would have given.
 * As any glUseProgram does, it resets subroutine uniforms. No query, conditional rendering or transform
 * feedback may be active. If the program in use has been deleted, all but destroy calls may fail with
 * PXC_ERROR_STATE, because using another would destroy it. */
PXC_API pxc_status pxc_engine_create_gl(pxc_engine** engine);
/* As pxc_engine_create_gl. `flags` is 0 or PXC_ALLOW_UNPROTECTED. */
PXC_API pxc_status pxc_engine_create_gl_with_flags(uint64_t flags, pxc_engine** engine);

/* An encrypted image: rows of pixels with a byte for each channel, and no gaps. */
typedef struct pxc_gl_image {
  size_t struct_size;
  const pxc_key* key; /* of an engine from pxc_engine_create_gl */
  const void* iv;
  size_t iv_size;
  /* Exactly the pixels. In ECB and CBC, 0 to 16 bytes follow them to make whole blocks, and are ignored. */
  pxc_memory ciphertext;
  uint32_t format;  /* GL_RED, GL_RG, GL_RGB or GL_RGBA */
  uint32_t texture; /* a GL_TEXTURE_2D that already has storage; the image goes to level 0 */
  uint32_t x;       /* where in it, as glTexSubImage2D counts: the first row goes to y */
  uint32_t y;
  uint32_t width;
  uint32_t height;
} pxc_gl_image;

/* Decrypts the image into the texture, and reads nothing back. THERE IS NO AUTHENTICATION: a wrong key or a
 * changed ciphertext gives wrong pixels, and no error. Use a receiver where that matters.
 *
 * The texture stays the caller's, and a wrong call leaves it as it was. */
PXC_API pxc_status pxc_gl_decrypt_texture(const pxc_gl_image* image);

#ifdef __cplusplus
}
#endif
#endif
