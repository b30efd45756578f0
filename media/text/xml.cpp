#include "media/text/xml.h"

#include <algorithm>

#include "base/error.h"
#include "media/text/lines.h"

namespace pxc::xml {
namespace {

std::string_view localPartOf(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

std::shared_ptr<const pugi::xml_document> parse(ByteView text, unsigned options) {
  auto document = std::make_shared<pugi::xml_document>();
  const pugi::xml_parse_result result =
      document->load_buffer(text.data(), text.size(), options | pugi::parse_doctype);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (result.status != pugi::status_ok) {
    const ByteView before = text.first(std::min<size_t>(result.offset, text.size()));
    fail(PXC_ERROR_FORMAT, "its XML is malformed at line {} ({})", std::ranges::count(before, '\n') + 1,
         result.description());
  }
  for (const Node node : document->children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string::npos)
      fail(PXC_ERROR_FORMAT, "it declares XML entities, which are not expanded");
  }
  return document;
}

std::string_view nameOf(Node node) { return localPartOf(node.name()); }

std::vector<Node> children(Node parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node node : parent.children()) {
    if (nameOf(node) == name) found.push_back(node);
  }
  return found;
}

Node child(Node parent, std::string_view name) {
  return parent.find_child([name](Node node) { return nameOf(node) == name; });
}

std::optional<std::string_view> attribute(Node node, std::string_view name) {
  const pugi::xml_attribute found = node.find_attribute([name](pugi::xml_attribute each) {
    return localPartOf(each.name()) == name && !std::string_view(each.name()).starts_with("xmlns");
  });
  return found.empty() ? std::nullopt : std::optional(media::trimmed(found.value()));
}

}  // namespace pxc::xml
