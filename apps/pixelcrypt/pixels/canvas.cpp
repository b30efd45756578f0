#include "apps/pixelcrypt/pixels/canvas.h"

#include <epoxy/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <stb/stb_easy_font.h>

#include <algorithm>

namespace pxc::app {
namespace {

using Command = Canvas::Command;

constexpr std::array kKeys = {
    std::pair{GLFW_KEY_ESCAPE, Command::Quit}, std::pair{GLFW_KEY_SPACE, Command::TogglePause},
    std::pair{GLFW_KEY_RIGHT, Command::Forward}, std::pair{GLFW_KEY_LEFT, Command::Back},
    std::pair{GLFW_KEY_HOME, Command::Restart}};
constexpr float kTextScale = 2;

void useTextColour(Canvas::TextColour colour) {
  constexpr std::array<std::array<GLubyte, 3>, 3> kColours = {
      {{235, 235, 240}, {150, 155, 170}, {90, 200, 255}}};
  glColor3ubv(kColours.at(static_cast<size_t>(colour)).data());
}

void drawCorners(GLenum mode, Point at, Size size) {
  glBegin(mode);
  for (const Point corner : {Point{0, 0}, Point{1, 0}, Point{1, 1}, Point{0, 1}}) {
    glTexCoord2i(corner.x, corner.y);
    glVertex2i(at.x + corner.x * static_cast<int>(size.width),
               at.y + corner.y * static_cast<int>(size.height));
  }
  glEnd();
}

std::vector<Command>& commandsOf(GLFWwindow* window) {
  return *static_cast<std::vector<Command>*>(glfwGetWindowUserPointer(window));
}

}  // namespace

Image::Image(Size size, ByteView rgb) : size_(size) {
  glGenTextures(1, &texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height),
               0, GL_RGB, GL_UNSIGNED_BYTE, rgb.data());
}

Image::~Image() { glDeleteTextures(1, &texture_); }

void Image::setRows(uint32_t first, ByteView rgb) const {
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, static_cast<GLint>(first), static_cast<GLsizei>(size_.width),
                  static_cast<GLsizei>(rgb.size() / 3 / size_.width), GL_RGB, GL_UNSIGNED_BYTE, rgb.data());
}

Canvas::Canvas(Size page)
    : page_(page), window_(openWindow(static_cast<int>(page.width), static_cast<int>(page.height))) {
  GLFWwindow* window = window_.get();
  glfwMakeContextCurrent(window);
  // A hidden window's swap would wait until it is shown. Wayland does not tear without that wait.
  if (isWayland()) glfwSwapInterval(0);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glfwSetWindowUserPointer(window, &commands_);
  glfwSetWindowCloseCallback(window, [](GLFWwindow* from) { commandsOf(from).push_back(Command::Quit); });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { commandsOf(from).push_back(Command::Redraw); });
  glfwSetFramebufferSizeCallback(
      window, [](GLFWwindow* from, int, int) { commandsOf(from).push_back(Command::Redraw); });
  glfwSetCharCallback(window, [](GLFWwindow* from, unsigned character) {
    if (character == 'q' || character == 'Q') commandsOf(from).push_back(Command::Quit);
  });
  glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int, int action, int) {
    for (const auto& [known, command] : kKeys) {
      if (key == known && action != GLFW_RELEASE) commandsOf(from).push_back(command);
    }
  });
}

void Canvas::begin() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_.get(), &width, &height);
  glViewport(0, 0, width, height);
  glClearColor(0.07F, 0.08F, 0.1F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  const double scale = std::min(std::max(width, 1) / static_cast<double>(page_.width),
                                std::max(height, 1) / static_cast<double>(page_.height));
  glLoadIdentity();
  glOrtho(0, std::max(width, 1) / scale, std::max(height, 1) / scale, 0, -1, 1);
}

void Canvas::draw(const Image& image, Point at, Size size) {
  glBindTexture(GL_TEXTURE_2D, image.texture());
  glEnable(GL_TEXTURE_2D);
  glColor3f(1, 1, 1);
  drawCorners(GL_QUADS, at, size);
  glDisable(GL_TEXTURE_2D);
}

void Canvas::outline(Point at, Size size) {
  useTextColour(TextColour::Accent);
  glLineWidth(2);
  drawCorners(GL_LINE_LOOP, {at.x - 1, at.y - 1}, {size.width + 2, size.height + 2});
}

void Canvas::write(std::string text, Point at, TextColour colour) {
  struct Vertex {
    std::array<float, 3> position;
    std::array<uint8_t, 4> colour;
  };
  // The font has only printable ASCII.
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  std::vector<Vertex> vertices(64 * text.size());
  const int quads = stb_easy_font_print(0, 0, text.data(), nullptr, vertices.data(),
                                        static_cast<int>(vertices.size() * sizeof(Vertex)));
  useTextColour(colour);
  glBegin(GL_QUADS);
  for (const Vertex& vertex : std::span(vertices).first(size_t{4} * quads))
    glVertex2f(static_cast<float>(at.x) + kTextScale * vertex.position[0],
               static_cast<float>(at.y) + kTextScale * vertex.position[1]);
  glEnd();
}

void Canvas::present(const std::string& title) {
  glfwSwapBuffers(window_.get());
  if (title != title_) glfwSetWindowTitle(window_.get(), (title_ = title).c_str());
}

std::vector<Command> Canvas::wait(double seconds) {
  // On Wayland each swap brings an event, so drawing after every event would never rest.
  const double end = glfwGetTime() + seconds;
  glfwPollEvents();
  while (commands_.empty() && glfwGetTime() < end)
    glfwWaitEventsTimeout(std::max(end - glfwGetTime(), 0.001));
  return std::exchange(commands_, {});
}

}  // namespace pxc::app
