#include "gl/headless_context.h"

#include <epoxy/egl.h>

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "gl/borrowed_context.h"

namespace pxc::gl {
namespace {

bool wantsDebugMessages() { return secure_getenv("PIXELCRYPT_GL_DEBUG") != nullptr; }

void printMessage(GLenum /*source*/, GLenum /*type*/, GLuint /*id*/, GLenum severity, GLsizei /*size*/,
                  const GLchar* text, const void* /*user*/) {
  const char* level = "a note";
  if (severity == GL_DEBUG_SEVERITY_LOW) level = "low severity";
  if (severity == GL_DEBUG_SEVERITY_MEDIUM) level = "medium severity";
  if (severity == GL_DEBUG_SEVERITY_HIGH) level = "high severity";
  bestEffort([&] { fmt::print(stderr, "OpenGL, {}: {}\n", level, text); });
}

void printDebugMessages() {
  if (!epoxy_has_gl_extension("GL_KHR_debug"))
    fail(PXC_ERROR_UNSUPPORTED, "the driver has no debug output; unset PIXELCRYPT_GL_DEBUG");
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glDebugMessageCallback(printMessage, nullptr);
}

struct Request {
  const char* description;
  EGLenum api;
  std::vector<EGLint> attributes;
};

Request requestFor(Profile profile) {
  if (profile == Profile::Embedded) {
    if (!canLoad("libGLESv2.so.2")) fail(PXC_ERROR_UNAVAILABLE, "libGLESv2 is missing; install libgles2");
    return {"OpenGL ES 3.0", EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 3}};
  }
  if (!canLoad("libOpenGL.so.0") && !canLoad("libGL.so.1"))
    fail(PXC_ERROR_UNAVAILABLE, "libOpenGL is missing; install libopengl0");
  if (profile == Profile::Compatibility) return {"fixed-function OpenGL", EGL_OPENGL_API, {}};
  return {"OpenGL 3.3 core",
          EGL_OPENGL_API,
          {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT}};
}

// A context that is current on the thread that makes it, until that thread destroys it.
class CurrentContext : public NonCopyable {
 public:
  // The display is never terminated, because the application may be using it too.
  CurrentContext(EGLDeviceEXT device, Profile profile)
      : display_(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr)) {
    if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE)
      fail(PXC_ERROR_UNAVAILABLE, "the device's EGL driver does not start");
    Request request = requestFor(profile);
    if (wantsDebugMessages())
      request.attributes.insert(request.attributes.end(),
                                {EGL_CONTEXT_FLAGS_KHR, EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR});
    if (eglBindAPI(request.api) == EGL_TRUE) {
      // A driver reports a reset only if it is asked to, and not every driver can.
      const EGLint strategy = request.api == EGL_OPENGL_API
                                  ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_KHR
                                  : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT;
      create(request.attributes, {strategy, EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE});
      if (context_ == EGL_NO_CONTEXT) create(request.attributes, {EGL_NONE});
    }
    if (context_ != EGL_NO_CONTEXT &&
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE)
      return;
    release();
    fail(PXC_ERROR_UNAVAILABLE, "the driver does not offer {}", request.description);
  }
  ~CurrentContext() override { release(); }

 private:
  void create(std::vector<EGLint> attributes, std::initializer_list<EGLint> last) {
    attributes.insert(attributes.end(), last);
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
  }

  void release() {
    if (context_ != EGL_NO_CONTEXT) eglDestroyContext(display_, context_);
    eglReleaseThread();
  }

  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
};

// A thread that runs one task at a time for other threads, which wait for it.
class Worker : public NonCopyable {
 public:
  ~Worker() override {
    submit({});
    thread_.join();
  }

  bool isThisThread() const { return std::this_thread::get_id() == thread_.get_id(); }

  void perform(const std::function<void()>& action) {
    Task task(action);
    std::future<void> done = task.get_future();
    submit(std::move(task));
    done.get();
  }

 private:
  using Task = std::packaged_task<void()>;

  // An empty task ends the thread.
  void submit(Task task) {
    const std::lock_guard lock(mutex_);
    next_ = std::move(task);
    submitted_.notify_one();
  }

  Task take() {
    std::unique_lock lock(mutex_);
    submitted_.wait(lock, [this] { return next_.has_value(); });
    return *std::exchange(next_, std::nullopt);
  }

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::optional<Task> next_;
  std::thread thread_{[this] {
    for (Task task = take(); task.valid(); task = take()) task();
  }};
};

class HeadlessContext : public Context {
 public:
  HeadlessContext(EGLDeviceEXT device, Profile profile) {
    worker_.perform([&] {
      auto current = std::make_unique<CurrentContext>(device, profile);
      adoptCurrent();
      reportsResets_ = epoxy_has_gl_extension("GL_KHR_robustness") &&
                       integerOf(GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET;
      if (wantsDebugMessages()) printDebugMessages();
      current_ = std::move(current);
    });
  }
  ~HeadlessContext() override {
    bestEffort([&] { worker_.perform([&] { current_.reset(); }); });
  }

  void run(const std::function<void()>& action) override {
    if (worker_.isThisThread()) return action();
    if (lost_) throw ContextLost();
    try {
      worker_.perform([&] {
        clearErrors();
        action();
        checkNotReset();
        checkErrors();
      });
    } catch (const ContextLost&) {
      lost_ = true;
      throw;
    }
  }

 private:
  // The driver reports a reset only once, so an application's context is never queried.
  void checkNotReset() const {
    if (reportsResets_ &&
        (driver_.embedded ? glGetGraphicsResetStatusKHR : glGetGraphicsResetStatus)() != GL_NO_ERROR)
      throw ContextLost();
  }

  bool reportsResets_ = false;
  bool lost_ = false;
  Worker worker_;
  std::unique_ptr<CurrentContext> current_;
};

}  // namespace

std::vector<EglDevice> EglDevice::all() {
  if (!canLoad("libEGL.so.1")) fail(PXC_ERROR_UNAVAILABLE, "libEGL is missing; install libegl1");
  if (!epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
    fail(PXC_ERROR_UNAVAILABLE, "there is no OpenGL driver for EGL; install your GPU's, or libegl-mesa0");
  std::array<EGLDeviceEXT, 64> handles{};
  EGLint count = 0;
  if (eglQueryDevicesEXT(handles.size(), handles.data(), &count) == EGL_FALSE) count = 0;
  std::vector<EglDevice> devices;
  for (EGLDeviceEXT handle : std::span(handles).first(count)) devices.push_back(EglDevice(handle));
  return devices;
}

std::unique_ptr<Context> EglDevice::open(Profile profile) const { return openAny({profile}); }

std::unique_ptr<Context> EglDevice::openAny(std::initializer_list<Profile> profiles) const {
  std::string reasons;
  for (const Profile profile : profiles) {
    try {
      return std::make_unique<HeadlessContext>(handle_, profile);
    } catch (const Error& error) {
      if (!reasons.ends_with(error.what()))
        reasons += fmt::format("{}{}", reasons.empty() ? "" : ", and ", error.what());
    }
  }
  if (currentGlxContext() != nullptr)
    reasons +=
        " (NVIDIA's driver refuses while a GLX context is current: release it first, or use "
        "pxc_engine_create_gl)";
  throw Error(PXC_ERROR_UNAVAILABLE, reasons);
}

std::unique_ptr<Context> openBestContext(std::initializer_list<Profile> profiles) {
  std::unique_ptr<Context> best;
  std::string reason = "EGL found no device";
  for (const EglDevice& device : EglDevice::all()) {
    try {
      std::unique_ptr<Context> context = device.openAny(profiles);
      if (context->driver().kind != DeviceKind::Software) return context;
      if (!best) best = std::move(context);
    } catch (const Error& error) {
      reason = error.what();
    }
  }
  if (!best) fail(PXC_ERROR_UNAVAILABLE, "gl: {}", reason);
  return best;
}

}  // namespace pxc::gl
