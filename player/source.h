// Opens what an application names: a location, or its own callbacks.
#pragma once

#include <pixelcrypt/player.h>

#include "api/reporter.h"
#include "media/source.h"

namespace pxc::player {

api::Reporter reporterOf(const pxc_player_source& source);
std::unique_ptr<media::Source> openSource(const pxc_player_source& source);

}  // namespace pxc::player
