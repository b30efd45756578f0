// Reads a pipe or a terminal. FFmpeg's own reader would block, and only a signal could end its wait.
#pragma once

#include "media/byte_stream.h"

namespace pxc::media {

// Standard input counts as a pipe, whatever it is.
bool isPipe(const Location& location);
// A read throws Interrupted soon after `interrupt` asks for that.
std::unique_ptr<ByteStream> openPipe(const Location& location, AVIOInterruptCB interrupt);

}  // namespace pxc::media
