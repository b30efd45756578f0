"""One torch.distributed rank, which loads its rows and columns of a tensor: rank_child.py RANK FILE KEY DEVICE."""

import sys
from pathlib import Path

import torch
import torch.distributed

import pixelcrypt

RANKS = 2


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def gathered(part, dimension):
    parts = [torch.empty_like(part) for _ in range(RANKS)]
    torch.distributed.all_gather(parts, part)
    return torch.cat(parts, dimension)


def main(rank, path, key, device):
    torch.distributed.init_process_group("gloo", f"file://{path}.store", rank=rank, world_size=RANKS)
    with pixelcrypt.safe_open(path, pixelcrypt.Identity.from_file(key), "pt", device) as file:
        tensor = file.get_slice("t")
        rows, columns = (size // RANKS for size in tensor.get_shape())
        own_columns = tensor[:, rank * columns : (rank + 1) * columns]
        before = bytes_read()
        own_rows = tensor[rank * rows : (rank + 1) * rows]
        print(bytes_read() - before)
    assert own_rows.device.type == device
    torch.save({"rows": gathered(own_rows.cpu(), 0), "columns": gathered(own_columns.cpu(), 1)}, f"{path}.{rank}")
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])
