/* Both ends of a thin client in one program. A square crosses a desktop; each step leaves the sender as
 * ciphertext, and is decrypted and drawn in a Vulkan image. Between two machines, the two `forward` functions
 * would use a connection that authenticates both ends.
 *
 *   cc thin_client.c $(pkg-config --cflags --libs pixelcrypt) -o thin-client */
#include <pixelcrypt/vulkan.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWidth = 640, kHeight = 360, kSide = 40, kStep = 8, kFrames = 60, kFrameMicroseconds = 16667 };

static uint32_t desktop[kHeight][kWidth];

static void must(pxc_status status) {
  if (status == PXC_OK) return;
  (void)fprintf(stderr, "thin-client: %s\n", pxc_error_message());
  exit(1); /* NOLINT(concurrency-mt-unsafe) */
}

static void fill(pxc_rectangle area, uint32_t colour) {
  for (uint32_t y = 0; y < area.height; ++y) {
    for (uint32_t x = 0; x < area.width; ++x) desktop[area.y + y][area.x + x] = colour;
  }
}

/* Forwards what the client sends: first its public key, and later any request for a key frame. */
static void forwardRequest(pxc_desktop_receiver* receiver, pxc_desktop_sender* sender) {
  pxc_desktop_packet request = {.struct_size = sizeof request};
  must(pxc_desktop_receiver_next_request(receiver, &request));
  if (request.size > 0) must(pxc_desktop_sender_accept(sender, request.data, request.size));
}

/* Forwards the waiting messages to the client, and returns their total size. */
static size_t forwardMessages(pxc_desktop_sender* sender, pxc_desktop_receiver* receiver, int64_t time) {
  pxc_desktop_packet message = {.struct_size = sizeof message};
  for (size_t total = 0;; total += message.size) {
    must(pxc_desktop_sender_next(sender, time, &message));
    if (message.size == 0) return total;
    must(pxc_desktop_receiver_submit(receiver, message.data, message.size));
  }
}

int main(void) {
  /* The server needs no GPU. */
  pxc_desktop_sender* sender = NULL;
  must(pxc_desktop_sender_create(NULL, &sender));
  const pxc_pixels pixels = {sizeof pixels, desktop, 0, kWidth, kHeight, PXC_PIXELS_BGRA};

  /* A client with a window would lend its own device, with pxc_engine_create_vulkan. */
  const pxc_engine_options options = {.struct_size = sizeof options, .backend = "vk"};
  pxc_engine* engine = NULL;
  must(pxc_engine_create(&options, &engine));
  pxc_engine_info info = {.struct_size = sizeof info};
  must(pxc_engine_get_info(engine, &info));
  if (info.warning != NULL) (void)fprintf(stderr, "thin-client: warning: %s\n", info.warning);
  pxc_desktop_receiver* receiver = NULL;
  must(pxc_desktop_receiver_create(engine, NULL, &receiver));

  size_t sent = 0;
  pxc_vulkan_desktop image = {.struct_size = sizeof image};
  for (int frame = 0; frame < kFrames; ++frame) {
    const pxc_rectangle damage = {frame * kStep, 100, kSide + kStep, kSide};
    const pxc_rectangle square = {damage.x + kStep, damage.y, kSide, kSide};
    fill(damage, 0);
    fill(square, 0x3399ff);
    must(pxc_desktop_sender_update(sender, &pixels, &damage, 1));

    forwardRequest(receiver, sender);
    sent += forwardMessages(sender, receiver, (int64_t)frame * kFrameMicroseconds);
    /* Work that draws image.image goes here, and waits for image.semaphore to reach image.value. */
    must(pxc_desktop_receiver_get_vulkan(receiver, &image));

    /* A client on a network would carry on: the receiver has a request ready that fixes the loss. */
    must(pxc_desktop_receiver_poll(receiver, 0, NULL));
  }

  pxc_desktop_state state = {.struct_size = sizeof state};
  must(pxc_desktop_receiver_poll(receiver, 1, &state));
  printf("%d pictures of %ux%u in %zu bytes, on %s\n", (int)state.pictures, image.width, image.height, sent,
         info.device);

  pxc_desktop_receiver_destroy(receiver);
  pxc_desktop_sender_destroy(sender);
  pxc_engine_destroy(engine);
  return 0;
}
