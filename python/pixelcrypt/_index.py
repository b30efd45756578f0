"""A sharded checkpoint's index. It is plain JSON, and the shard that it calls NAME is the file NAME.age."""

import codecs

from pixelcrypt._errors import FormatError
from pixelcrypt._header import MAX_JSON_SIZE, is_text_map, parse_object, quoted
from pixelcrypt._locations import Location

# A shard's number has five digits.
MAX_SHARDS = 100_000


def read_index(index: Location) -> dict[str, Location]:
    """Each tensor's shard. Tensors of one shard get the same object."""
    text = index.read_start(MAX_JSON_SIZE + 1).removeprefix(codecs.BOM_UTF8)
    names: dict[str, str] = parse_object(text, index.name).get("weight_map", {})
    if not names or not is_text_map(names):
        raise FormatError(f"{index.name} needs a weight_map from the names of tensors to those of files")
    if len(files := set(names.values())) > MAX_SHARDS:
        raise FormatError(f"{index.name} names over {MAX_SHARDS:,} shards")
    shards = {}
    for name in files:
        # Nothing authenticates an index, so it may not lead out of its folder.
        if not name.isprintable() or any(mark in name for mark in "/\\%?#"):
            raise FormatError(f"{index.name} names {quoted(name)}, which is not a plain name in its own folder")
        shards[name] = index.sibling(name.removesuffix(".age") + ".age")
    return {tensor: shards[name] for tensor, name in names.items()}
