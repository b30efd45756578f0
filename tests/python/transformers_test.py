import gc
import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
import transformers

import pixelcrypt
from tensors import assert_same, flip

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "num_hidden_layers": 2,
    "vocab_size": 99,
}


def encrypt_folder(age, plain, folder):
    shutil.copytree(plain, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    for shard in plain.glob("*.safetensors"):
        age.encrypt(shard.read_bytes(), folder / f"{shard.name}.age")
    return folder


def save_both(age, tmp_path, config, shard_size="1GB"):
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    model.generation_config.max_new_tokens = 17
    model.save_pretrained(tmp_path / "plain", max_shard_size=shard_size)
    return tmp_path / "plain", encrypt_folder(age, tmp_path / "plain", tmp_path / "encrypted")


def assert_same_model(ours, plain, device, model_class=transformers.AutoModelForCausalLM, **options):
    theirs = model_class.from_pretrained(plain, device_map=device, **options)
    assert (type(ours), ours.dtype, ours.training) == (type(theirs), theirs.dtype, False)
    assert_same(
        *({name: tensor.contiguous() for name, tensor in model.state_dict().items()} for model in (ours, theirs)),
        device,
    )
    tokens = torch.arange(3, 19, device=device)[None]
    with torch.no_grad():
        assert torch.equal(ours(tokens)[0], theirs(tokens)[0])


def test_shards_with_tied_weights(age, me, device, tmp_path):
    plain, folder = save_both(age, tmp_path, transformers.LlamaConfig(**SMALL, tie_word_embeddings=True), "10KB")
    assert len(list(folder.glob("*.age"))) > 2
    model = pixelcrypt.transformers.from_pretrained(folder, me, device)
    assert model.lm_head.weight is model.model.embed_tokens.weight
    assert model.generation_config.max_new_tokens == 17
    assert_same_model(model, plain, device)


def test_experts_that_are_merged_as_they_load_from_a_url(age, me, device, tmp_path):
    plain, folder = save_both(age, tmp_path, transformers.MixtralConfig(**SMALL, num_local_experts=3))
    options = {"experts_implementation": "eager"}
    assert_same_model(
        pixelcrypt.transformers.from_pretrained(f"file://{folder}", me, device, **options), plain, device, **options
    )


def test_options_and_a_config_without_a_dtype_or_class(age, me, device, tmp_path):
    plain, folder = save_both(age, tmp_path, transformers.LlamaConfig(**SMALL))
    config = json.loads((folder / "config.json").read_text())
    del config["dtype"], config["architectures"]
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(pixelcrypt.FormatError, match="give model_class"):
        pixelcrypt.transformers.from_pretrained(folder, me, device)
    for model_class, options in [
        (transformers.AutoModel, {}),
        (transformers.LlamaForCausalLM, {"dtype": torch.float32, "rms_norm_eps": 0.5}),
    ]:
        model = pixelcrypt.transformers.from_pretrained(folder, me, device, model_class=model_class, **options)
        assert_same_model(model, plain, device, model_class, **options)


@pytest.mark.host
def test_a_subfolder_and_a_variant(age, me, tmp_path):
    plain, folder = save_both(age, tmp_path, transformers.LlamaConfig(**SMALL))
    (folder / "model.safetensors.age").rename(folder / "model.v.safetensors.age")
    model = pixelcrypt.transformers.from_pretrained(tmp_path, me, "cpu", subfolder=folder.name, variant="v")
    assert_same_model(model, plain, "cpu")


def test_a_bad_folder_gives_no_model(age, me, device, tmp_path):
    plain, folder = save_both(age, tmp_path, transformers.MixtralConfig(**SMALL, num_local_experts=40))
    with pytest.raises(FileNotFoundError, match=r"model\.safetensors\.age"):
        pixelcrypt.transformers.from_pretrained(plain, me, device)
    with pytest.raises(TypeError, match="device_map"):
        pixelcrypt.transformers.from_pretrained(folder, me, device, device_map="auto")
    weights = folder / "model.safetensors.age"
    flip(weights, weights.stat().st_size // 2)
    with pytest.raises(pixelcrypt.AuthenticationError):
        pixelcrypt.transformers.from_pretrained(folder, me, device)


@pytest.mark.gpu
def test_the_device_holds_one_copy(age, me, tmp_path):
    large = {
        "hidden_size": 1024,
        "intermediate_size": 4096,
        "num_attention_heads": 8,
        "num_hidden_layers": 10,
        "vocab_size": 2048,
    }
    with torch.device("cuda"):
        model = transformers.AutoModelForCausalLM.from_config(transformers.LlamaConfig(**large), dtype=torch.bfloat16)
    model.save_pretrained(tmp_path / "plain", max_shard_size="100MB")
    size = sum(tensor.nbytes for tensor in model.parameters())
    del model
    folder = encrypt_folder(age, tmp_path / "plain", tmp_path / "encrypted")

    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    allocated, reserved = torch.cuda.memory_allocated(), torch.cuda.memory_reserved()
    model = pixelcrypt.transformers.from_pretrained(folder, me)
    assert size <= torch.cuda.max_memory_allocated() - allocated < 1.1 * size
    assert torch.cuda.max_memory_reserved() - reserved < 1.25 * size
    assert_same_model(model, tmp_path / "plain", "cuda")


@pytest.mark.slow
def test_a_published_model(age, me, device, tmp_path):
    try:
        plain = Path(
            huggingface_hub.snapshot_download(
                "distilbert/distilgpt2", allow_patterns=["config.json", "generation_config.json", "model.safetensors"]
            )
        )
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    model = pixelcrypt.transformers.from_pretrained(encrypt_folder(age, plain, tmp_path / "encrypted"), me, device)
    assert_same_model(model, plain, device)
