"""One training step in PyTorch for each line on stdin: SmolVLM's decoder with the same adapter, packed the same way."""
import json
import sys

import torch
from torch import nn
from transformers import AutoModelForImageTextToText

REPO, REVISION = "HuggingFaceTB/SmolVLM-256M-Instruct", "d039ab0d4b9311b617e8ffec1d06c8464364aeb3"
PREFIX, WIDTH, RANK, SIGNALS = 70, 576, 16, 43

model = AutoModelForImageTextToText.from_pretrained(REPO, revision=REVISION, dtype=torch.float32).requires_grad_(False)
decoder, parameters, controls = model.model.text_model, [], {}


def parameter(*shape):
    parameters.append(nn.Parameter(0.01 * torch.randn(*shape)))
    return parameters[-1]


def correct(*linears):
    """LoRA, with one down matrix for the layers that share an input."""
    down, low = parameter(linears[0].in_features, RANK), {}
    for linear in linears:
        def hook(module, inputs, y, up=parameter(RANK, linear.out_features)):
            if not controls:
                return y
            if module is linears[0]:
                low["x"] = inputs[0] @ down
            return y + low["x"] @ up
        linear.register_forward_hook(hook)


def steer(norm):
    signals, wanted = parameter(SIGNALS, WIDTH), parameter(WIDTH)
    norm.register_forward_hook(lambda _, __, y: y + controls["signals"] @ signals + controls["wanted"] * wanted if controls else y)


for layer in decoder.layers:
    attention, mlp = layer.self_attn, layer.mlp
    for site in [(attention.q_proj, attention.k_proj, attention.v_proj), (attention.o_proj,), (mlp.gate_proj, mlp.up_proj), (mlp.down_proj,)]:
        correct(*site)
    steer(layer.post_attention_layernorm)
steer(decoder.norm)
optimiser = torch.optim.AdamW(parameters, lr=1e-4, fused=True)

for line in sys.stdin:
    for image in json.loads(line):
        controls.clear()
        with torch.no_grad():
            cache = decoder(inputs_embeds=torch.randn(1, PREFIX, WIDTH), use_cache=True).past_key_values
        lengths, count = image["lengths"], sum(image["lengths"])
        own = torch.block_diag(*[torch.ones(n, n).tril() for n in lengths])
        mask = torch.cat([torch.ones(count, PREFIX), own], 1).log()[None, None]
        positions = PREFIX + torch.cat([torch.arange(n) for n in lengths])[None]
        controls.update(signals=torch.rand(count, SIGNALS), wanted=torch.rand(count, WIDTH))
        tokens = torch.randint(49152, (1, count))
        hidden = decoder(input_ids=tokens, attention_mask=mask, position_ids=positions, past_key_values=cache).last_hidden_state
        nn.functional.cross_entropy(model.lm_head(hidden[0, : image["targets"]]), tokens[0, : image["targets"]]).backward()
    nn.utils.clip_grad_norm_(parameters, 1)
    optimiser.step()
    optimiser.zero_grad()
    print(json.dumps({"parameters": sum(p.numel() for p in parameters)}), flush=True)
