/* Says whether an engine can be made on the backend that is named. */
#include <pixelcrypt/pixelcrypt.h>
#include <stdio.h>

int main(int count, char** arguments) {
  const pxc_engine_options options = {.struct_size = sizeof options, .backend = arguments[count - 1]};
  pxc_engine* engine = NULL;
  puts(pxc_engine_create(&options, &engine) == PXC_OK ? "it works" : pxc_error_message());
  pxc_engine_destroy(engine);
  return 0;
}
