/* A video player in OpenGL. The pictures are decrypted and decoded in the GPU, and arrive as a texture.
 * Space pauses, Left and Right seek, A and S choose the audio and the subtitles, and Q quits. */
#include <SDL2/SDL.h>
#include <epoxy/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <pixelcrypt/player.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum { kRate = 48000, kChannels = 2, kSecond = 1000000 };

static int mustRedraw = 1;

/* A message may quote the file, so only printable ASCII goes to the terminal. */
static void report(void* user, pxc_player_message_kind kind, const char* text) {
  (void)user;
  (void)fputs(kind == PXC_PLAYER_NOTICE ? "gl-player: " : "gl-player: warning: ", stderr);
  for (; *text != 0; ++text) (void)fputc(*text >= ' ' && *text <= '~' ? *text : '?', stderr);
  (void)fputc('\n', stderr);
}

static void require(int condition, const char* problem) {
  if (condition) return;
  report(NULL, PXC_PLAYER_NOTICE, problem);
  _Exit(1);
}

static void check(pxc_status status) { require(status == PXC_OK, pxc_player_error_message()); }

/* SDL calls this on its audio thread, and the pictures keep time with it. */
static void fillAudio(void* player, Uint8* bytes, int size) {
  check(pxc_player_read_audio(player, (float*)bytes, (size_t)size / sizeof(float) / kChannels, NULL));
}

static SDL_AudioDeviceID openAudio(pxc_player* player) {
  const SDL_AudioSpec format = {.freq = kRate,
                                .format = AUDIO_F32SYS,
                                .channels = kChannels,
                                .samples = 1024,
                                .callback = fillAudio,
                                .userdata = player};
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  const SDL_AudioDeviceID device =
      SDL_Init(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(NULL, 0, &format, NULL, 0) : 0;
  if (device == 0) {
    report(NULL, PXC_PLAYER_WARNING, "there is no audio device");
    check(pxc_player_select_track(player, PXC_TRACK_AUDIO, PXC_TRACK_NONE));
  }
  SDL_PauseAudioDevice(device, 0);
  return device;
}

/* After the last track of a kind comes none, and then the first. */
static pxc_status nextTrack(pxc_player* player, pxc_track_kind kind) {
  pxc_player_info info = {.struct_size = sizeof info};
  check(pxc_player_get_info(player, &info));
  int32_t next = PXC_TRACK_NONE;
  for (uint32_t index = info.track_count; index-- > 0;) {
    pxc_player_track track = {.struct_size = sizeof track};
    check(pxc_player_get_track(player, index, &track));
    if (track.kind != kind || !track.is_playable) continue;
    if (track.is_selected) break;
    next = track.number;
  }
  return pxc_player_select_track(player, kind, next);
}

static void onKey(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
  (void)scancode, (void)modifiers;
  if (action == GLFW_RELEASE) return;
  pxc_player* player = glfwGetWindowUserPointer(window);
  pxc_player_state state = {.struct_size = sizeof state};
  pxc_status status = pxc_player_get_state(player, &state);
  if (key == GLFW_KEY_SPACE) status = pxc_player_pause(player, !state.paused);
  if (key == GLFW_KEY_LEFT) status = pxc_player_seek(player, state.position - (int64_t)5 * kSecond);
  if (key == GLFW_KEY_RIGHT) status = pxc_player_seek(player, state.position + (int64_t)5 * kSecond);
  if (key == GLFW_KEY_A) status = nextTrack(player, PXC_TRACK_AUDIO);
  if (key == GLFW_KEY_S) status = nextTrack(player, PXC_TRACK_SUBTITLE);
  if (key == GLFW_KEY_Q) glfwSetWindowShouldClose(window, GLFW_TRUE);
  if (status != PXC_OK) report(NULL, PXC_PLAYER_WARNING, pxc_player_error_message());
  mustRedraw = 1;
}

static void onExposure(GLFWwindow* window) {
  (void)window;
  mustRedraw = 1;
}

static GLFWwindow* openWindow(pxc_player* player) {
  pxc_player_info info = {.struct_size = sizeof info};
  check(pxc_player_get_info(player, &info));
  require(glfwInit(), "there is no display");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow((int)info.width, (int)info.height, "pixelcrypt example", NULL, NULL);
  require(window != NULL, "cannot open a window with OpenGL 3.3");
  glfwSetWindowUserPointer(window, player);
  glfwSetKeyCallback(window, onKey);
  glfwSetWindowRefreshCallback(window, onExposure);
  glfwMakeContextCurrent(window);
  /* The player sets the pace. A swap that waited could block on a hidden window, and stop the audio. */
  glfwSwapInterval(0);
  GLuint source = 0;
  glGenFramebuffers(1, &source);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
  return window;
}

static void draw(GLFWwindow* window, pxc_player* player, const char* caption) {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window, &width, &height);
  if (width == 0 || height == 0) return;
  const pxc_player_view view = {
      .struct_size = sizeof view, .width = (uint32_t)width, .height = (uint32_t)height, .caption = caption};
  pxc_player_texture result = {.struct_size = sizeof result};
  check(pxc_player_draw_gl(player, &view, &result));
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, result.texture, 0);
  /* The texture's first row is its top, and the window's is its bottom. */
  glBlitFramebuffer(0, 0, width, height, 0, height, width, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
  glfwSwapBuffers(window);
  mustRedraw = 0;
}

int main(int argc, char** argv) {
  require(argc == 3, "usage: gl-player FILE|URL KEYFILE");
  require(prctl(PR_SET_DUMPABLE, 0) == 0, "cannot forbid core dumps");
  const pxc_player_source source = {.struct_size = sizeof source, .location = argv[1], .message = report};
  pxc_player* player = NULL;
  check(pxc_player_open(&source, &player));
  check(pxc_player_load_keys(player, argv[2]));

  GLFWwindow* window = openWindow(player);
  const pxc_player_options options = {.struct_size = sizeof options,
                                      .flags = PXC_PLAYER_OPENGL,
                                      .audio_rate = kRate,
                                      .audio_channels = kChannels};
  check(pxc_player_start(player, &options));
  const SDL_AudioDeviceID audio = openAudio(player);

  pxc_player_state state = {.struct_size = sizeof state};
  while (!state.ended && !glfwWindowShouldClose(window)) {
    check(pxc_player_update(player, &state));
    if (state.redraw || mustRedraw) draw(window, player, state.paused ? "Paused" : NULL);
    if (state.wait > 0) {
      glfwWaitEventsTimeout((double)state.wait / kSecond);
    } else {
      glfwPollEvents();
    }
  }

  /* The audio thread stops before the player goes, and the player goes before its context. */
  SDL_CloseAudioDevice(audio);
  SDL_Quit();
  pxc_player_destroy(player);
  glfwTerminate();
  return 0;
}
