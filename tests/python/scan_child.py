"""The process that scan_test.py searches. It knows only paths, says each step, and waits for a line."""

import select
import sys
from pathlib import Path

import safetensors.torch
import torch

import pixelcrypt

folder, key_file, plain, device = sys.argv[1:]
path = Path(folder, "model.safetensors.age")
me = pixelcrypt.Identity.from_file(key_file)

with pixelcrypt.safe_open(path, me, "pt", device) as file:
    weights = file.get_tensors()
    print("loading", flush=True)
    while not select.select([sys.stdin], [], [], 0)[0]:
        weights = pixelcrypt.torch.load_file(path, me, device)
    input()
    part = file.get_slice("lm_head.weight")[:, :64]

data = pixelcrypt.read(path, me, device=device)
pixelcrypt.torch.save_file(weights, Path(folder, "saved.age"), me.recipient)
if device == "cuda":
    model = pixelcrypt.transformers.from_pretrained(folder, me, device)
    torch.cuda.synchronize()
print("loaded", flush=True)
input()

with safetensors.safe_open(plain, "pt", device) as file:
    control = file.get_tensors()
    print("control", flush=True)
    input()
