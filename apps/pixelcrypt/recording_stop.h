// Lets SIGINT, SIGTERM or SIGHUP end a recording in good order. A second SIGINT or SIGTERM acts as it did
// before.
#pragma once

namespace pxc::app {

// Call it once, after the OutputFile has been made, whose handlers a second signal then reaches.
void stopRecordingOnSignal();
bool isStopRequested();
// Returns true once no more input should be read. A blocked read then fails with EINTR.
bool isStopDue();

}  // namespace pxc::app
