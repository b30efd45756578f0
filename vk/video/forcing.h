// With PIXELCRYPT_VK_VIDEO, the video decoder takes the paths that other drivers need.
#pragma once

namespace pxc::vk {

enum class Forced { Layers, Distinct, MainQueueCopy, NoStatus, OtherMemory, UnfilledGaps, Unchecked };

// Throws PXC_ERROR_ARGUMENT if the variable has an unknown word.
bool isForced(Forced path);

}  // namespace pxc::vk
