#include "player/gl/shared_texture.h"

#include <algorithm>

#include "gl/borrowed_context.h"

namespace pxc::player {
namespace {

using Uuid = std::array<uint8_t, VK_UUID_SIZE>;

constexpr GLenum kSharedLayout = GL_LAYOUT_GENERAL_EXT;

// The cipher backend's borrowed context would save and restore far more state than sharing touches, and would
// bind a deleted texture's name again.
class SharingContext : public gl::Context {
 public:
  SharingContext() {
    if (handle_ == nullptr) fail(PXC_ERROR_STATE, "no OpenGL context is current on this thread");
    driver_ = gl::Driver::current();
    if (!epoxy_has_gl_extension("GL_EXT_memory_object_fd")) {
      fail(PXC_ERROR_UNSUPPORTED,
           "the OpenGL driver of {} lacks GL_EXT_memory_object_fd, so it cannot show Vulkan's images",
           driver_.renderer);
    }
  }

  void run(const std::function<void()>& action) override {
    if (gl::currentContext() != handle_)
      fail(PXC_ERROR_STATE, "make the player's OpenGL context current on this thread first");
    gl::clearErrors();
    action();
  }

 private:
  void* handle_ = gl::currentContext();
};

// Opaque handles pass only between APIs that agree on both the device and the driver.
bool runsCurrentContext(const vk::PhysicalDevice& physical) {
  if (physical.properties.apiVersion < VK_API_VERSION_1_1) return false;
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  vkGetPhysicalDeviceProperties2(physical.handle, &properties);
  Uuid uuid{};
  glGetUnsignedBytevEXT(GL_DRIVER_UUID_EXT, uuid.data());
  if (!std::ranges::equal(uuid, ids.driverUUID)) return false;
  for (GLint index = gl::integerOf(GL_NUM_DEVICE_UUIDS_EXT); index-- > 0;) {
    glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, index, uuid.data());
    if (std::ranges::equal(uuid, ids.deviceUUID)) return true;
  }
  return false;
}

bool sharesSemaphores(const vk::PhysicalDevice& physical) {
  if (!epoxy_has_gl_extension("GL_EXT_semaphore_fd") ||
      !physical.offers(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME))
    return false;
  const VkPhysicalDeviceExternalSemaphoreInfo info{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
                                                   nullptr, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalSemaphoreProperties properties{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vkGetPhysicalDeviceExternalSemaphoreProperties(physical.handle, &info, &properties);
  return (properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT) != 0;
}

// A binary semaphore that both APIs have.
struct SharedSemaphore {
  SharedSemaphore(gl::Context& context, const vk::Device& device)
      : inGl(context, glGenSemaphoresEXT, glDeleteSemaphoresEXT) {
    constexpr auto kType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                               kType};
    inVulkan = device.make(device->vkCreateSemaphore, device->vkDestroySemaphore,
                           VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported},
                           "make a semaphore");
    const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, inVulkan.get(),
                                       kType};
    int descriptor = -1;
    vk::check(device->vkGetSemaphoreFdKHR(device.handle(), &info, &descriptor), "export a semaphore");
    // OpenGL takes over the descriptor.
    glImportSemaphoreFdEXT(inGl.name(), GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    gl::checkErrors();
  }

  vk::Handle<VkSemaphore> inVulkan;
  gl::Object inGl;
};

}  // namespace

std::unique_ptr<vk::Device> openDeviceOfCurrentContext() {
  const SharingContext context;
  const vk::Instance instance = vk::createInstance();
  for (const vk::PhysicalDevice& physical : vk::physicalDevices(instance.get(), vk::Video::Wanted)) {
    const std::optional<uint32_t> family = physical.mainFamily();
    if (!family || !physical.offers(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME) ||
        !runsCurrentContext(physical))
      continue;
    std::vector<const char*> extensions = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME};
    if (sharesSemaphores(physical)) extensions.push_back(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
    return std::make_unique<vk::Device>(instance, physical, *family, extensions, vk::Video::Wanted);
  }
  fail(PXC_ERROR_UNSUPPORTED,
       "no Vulkan device shares memory with OpenGL on {}; install the Vulkan driver of the same release",
       context.driver().renderer);
}

// OpenGL holds its own reference to the memory, so this may outlive the image.
struct SharedTexture::Import {
  Import(gl::Context& context, const vk::Device& device, const vk::Image& image)
      : serial(image.serial()),
        memory(context, glCreateMemoryObjectsEXT, glDeleteMemoryObjectsEXT),
        texture(context, glGenTextures, glDeleteTextures) {
    const VkMemoryGetFdInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, image.memory(),
                                    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    vk::check(device->vkGetMemoryFdKHR(device.handle(), &info, &descriptor), "export an image");
    const GLint dedicated = GL_TRUE;
    glMemoryObjectParameterivEXT(memory.name(), GL_DEDICATED_MEMORY_OBJECT_EXT, &dedicated);
    // OpenGL takes over the descriptor.
    glImportMemoryFdEXT(memory.name(), image.memorySize(), GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    const GLint bound = gl::integerOf(GL_TEXTURE_BINDING_2D);
    glBindTexture(GL_TEXTURE_2D, texture.name());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_TILING_EXT, GL_OPTIMAL_TILING_EXT);
    glTexStorageMem2DEXT(GL_TEXTURE_2D, 1, GL_RGBA8, static_cast<GLsizei>(image.size().width),
                         static_cast<GLsizei>(image.size().height), memory.name(), 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
    glBindTexture(GL_TEXTURE_2D, bound);
    gl::checkErrors();
  }

  uint64_t serial;
  gl::Object memory;
  gl::Object texture;
};

struct SharedTexture::Semaphores {
  Semaphores(gl::Context& context, const vk::Device& device)
      : released(context, device), drawn(context, device) {}

  SharedSemaphore released;
  SharedSemaphore drawn;
};

SharedTexture::SharedTexture() : context_(std::make_unique<SharingContext>()) {}

SharedTexture::~SharedTexture() = default;

uint32_t SharedTexture::draw(vk::Compositor& compositor, Size output) {
  const vk::Device& device = compositor.device();
  if (compositor.sharing() != vk::Sharing::OpaqueFd || device->vkGetMemoryFdKHR == nullptr)
    fail(PXC_ERROR_ARGUMENT, "the compositor's image cannot be shared with OpenGL");
  context_->run([&] {
    // A failure may leave a semaphore signalled, so the next call starts with new ones.
    std::unique_ptr<Semaphores> semaphores = std::move(semaphores_);
    vk::TimelinePoint after;
    if (semaphores) {
      const GLuint texture = import_->texture.name();
      glSignalSemaphoreEXT(semaphores->released.inGl.name(), 0, nullptr, 1, &texture, &kSharedLayout);
      // Vulkan may wait only for a signal that has been submitted.
      glFlush();
      gl::checkErrors();
      after.semaphore = semaphores->released.inVulkan.get();
    } else {
      glFinish();
      // The device has this function only if it was opened with the extension.
      if (device->vkGetSemaphoreFdKHR != nullptr)
        semaphores = std::make_unique<Semaphores>(*context_, device);
    }
    const vk::Image& image =
        compositor.draw(output, after, {semaphores ? semaphores->drawn.inVulkan.get() : VK_NULL_HANDLE});
    if (!import_ || import_->serial != image.serial())
      import_ = std::make_unique<Import>(*context_, device, image);
    if (!semaphores) return;
    const GLuint texture = import_->texture.name();
    glWaitSemaphoreEXT(semaphores->drawn.inGl.name(), 0, nullptr, 1, &texture, &kSharedLayout);
    gl::checkErrors();
    semaphores_ = std::move(semaphores);
  });
  return import_->texture.name();
}

}  // namespace pxc::player
