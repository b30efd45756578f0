// Opens what an application names: locations, or its own callbacks.
#pragma once

#include <pixelcrypt/player.h>

#include "api/reporter.h"
#include "media/protected_file.h"

namespace pxc::player {

api::Reporter reporterOf(const pxc_player_source& source);
media::ProtectedFile openSource(const pxc_player_source& source);

}  // namespace pxc::player
