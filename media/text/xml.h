// Reads XML with pugixml, which never expands an entity or opens a file. Names are matched without their
// prefixes, since each document chooses its own.
#pragma once

#include <memory>
#include <pugixml.hpp>

#include "base/bytes.h"

namespace pxc::xml {

using Node = pugi::xml_node;

// Throws PXC_ERROR_FORMAT, with the line, for a document that is malformed or declares entities.
std::shared_ptr<const pugi::xml_document> parse(ByteView text, unsigned options = pugi::parse_default);

std::string_view nameOf(Node node);
std::vector<Node> children(Node parent, std::string_view name);
// Returns an empty node if there is none.
Node child(Node parent, std::string_view name);
std::optional<std::string_view> attribute(Node node, std::string_view name);

}  // namespace pxc::xml
