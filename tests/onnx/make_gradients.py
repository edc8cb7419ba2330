#!/usr/bin/env python3
"""Writes gradients.gz, which gradients_test.cpp reads. It needs PyTorch 2 and onnx.

Each case is an operator on seeded random shapes, as PyTorch exports it. Further initializers hold
the samples, the truth, the output, and the module's state after a step of SGD, at a rate of one, on
the mean squared error. The file is these models, each after its length in four bytes.
"""

import copy
import gzip
import io
import random
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

Function = Callable[..., Tensor]
Shape = tuple[int, ...]


def draw(*shape: int) -> Tensor:
    """Random values that compress well."""
    return torch.randn(shape).half().float()


class Case(nn.Module):
    """Its offset learns, which shows the gradient at the function's input."""

    def __init__(self, shape: Shape, function: Function, *operands: Shape) -> None:
        super().__init__()
        self.offset = nn.Parameter(draw(*shape))
        self.function = function
        self.operands = nn.ParameterList(draw(*each) for each in operands)

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x + self.offset, *self.operands)


def pointwise(shape: Shape) -> Iterator[tuple[str, Case]]:
    functions: dict[str, Function] = {
        "Relu": nn.ReLU(),
        "LeakyRelu": nn.LeakyReLU(random.random()),
        "PRelu": nn.PReLU(shape[0]),
        "Elu": nn.ELU(random.choice([1.0, 0.7])),
        "Selu": nn.SELU(),
        "Clip": nn.Hardtanh(-0.55, 0.95),
        "Sigmoid": nn.Sigmoid(),
        "Tanh": nn.Tanh(),
        "HardSigmoid": nn.Hardsigmoid(),
        "HardSwish": nn.Hardswish(),
        "Gelu": nn.GELU(),
        "Gelu tanh": nn.GELU("tanh"),
        "Swish": nn.SiLU(),
        "Mish": nn.Mish(),
        "Softplus": nn.Softplus(),
        "Erf": torch.erf,
        "Greater Less": lambda x: torch.where((x > 0.3) | (x.tanh() <= -0.6), x.sigmoid(), -x),
        "Exp Neg": lambda x: torch.exp(-x / 3),
        "Log Abs": lambda x: torch.log(x.abs() + 1),
        "Sqrt Reciprocal": lambda x: torch.rsqrt(x**2 + 1),
    }
    for name, function in functions.items():
        yield name, Case(shape, function)
    pairs: dict[str, Function] = {
        "Add": torch.add,
        "Sub": lambda x, w: w - x,
        "Mul": lambda x, w: x * w * x.mean(1, keepdim=True),
        "Div": lambda x, w: w / (x * x + 1),
        "Pow": lambda x, w: torch.sigmoid(x) ** torch.sigmoid(w),
        "Max Min": lambda x, w: torch.max(x, w) + torch.min(x, -w),
    }
    for name, function in pairs.items():
        yield name, Case(shape, function, (shape[0], *(random.choice([1, n]) for n in shape[1:])))


def along_axes(shape: Shape) -> Iterator[tuple[str, Case]]:
    axis, other = random.sample([1, 2, 3], 2)
    size = shape[axis - 1]
    places = torch.tensor([random.randrange(size) for _ in range(random.choice([3, 19]))])
    mask = torch.arange(shape[-1]) % 2 == 1
    functions: dict[str, Function] = {
        "Softmax": lambda x: x.softmax(axis) * 2,
        "LogSoftmax": lambda x: x.log_softmax(axis),
        "ReduceMean": lambda x: x.mean((axis, other)),
        "ReduceSum": lambda x: x.sum(axis, keepdim=True),
        "ReduceMax": lambda x: x.amax(axis) - x.amin(axis),
        "ReduceL2": lambda x: functional.normalize(x, dim=axis),
        "Transpose Reshape": lambda x: (
            x.transpose(axis, other).reshape(x.size(0), -1, size).transpose(-1, -2)
        ),
        "Slice": lambda x: x[:, 1:, ::2].flip(axis),
        "Gather": lambda x: x.index_select(axis, places).select(other, 0),
        "Split Concat": lambda x: torch.cat(x.split([1, size - 1], axis)[::-1], axis),
        "Expand Tile": lambda x: x[:, None, :, :1].expand(-1, 2, -1, 2, -1).repeat(1, 1, 2, 1, 1),
        "Pad": lambda x: functional.pad(x, (1, 0, -1, 2), value=0.5),
        "Pad reflect": lambda x: functional.pad(x, (1, 0, 0, 1), "reflect"),
        "Where": lambda x: x.masked_fill(mask, float("-inf")).softmax(-1) * 2,
        "Resize nearest": nn.Upsample(scale_factor=random.choice([2, 1.5])),
        "Resize linear": nn.Upsample((3, 5), mode="bilinear", align_corners=axis == 1),
        "LayerNormalization": nn.LayerNorm(list(shape[axis - 1:])),
        "InstanceNormalization": nn.InstanceNorm2d(shape[0], affine=True),
        "BatchNormalization": nn.BatchNorm2d(shape[0], momentum=0.3),
        "GlobalAveragePool": nn.AdaptiveAvgPool2d(1),
        "MatMul of samples": lambda x: x @ x.transpose(-1, -2)[:, :1] / 3,
        "MatMul": nn.Linear(shape[-1], size),
        "Gemm": nn.Sequential(nn.Flatten(), nn.Linear(torch.Size(shape).numel(), axis)),
        "Einsum": lambda x: torch.einsum("bchw,bdhw->bdc", x, x.tanh()),
        "mixed samples": lambda x: x - x.softmax(0) * x.flip(0),
    }
    for name, function in functions.items():
        yield name, Case(shape, function)
    width = shape[-1]
    yield "MatMul from the left", Case(shape, lambda x, w: w @ x, (size, shape[1]))
    yield "tied weights", Case(shape, lambda x, w: (x @ w).tanh() @ w, (width, width))
    yield "tied and transposed", Case(shape, lambda x, w: (x @ w).tanh() @ w.T, (width, size))
    yield "class token", Case(
        shape[1:], lambda x, w: torch.cat([w.expand(x.size(0), 1, -1), x], 1), (1, 1, width)
    )


def windows() -> Iterator[tuple[str, Case]]:
    def pair(least: int, most: int) -> tuple[int, int]:
        return random.randint(least, most), random.randint(least, most)

    groups = random.randint(1, 2)
    inputs, outputs = (groups * count for count in pair(1, 2))
    size, stride, padding, dilation = pair(2, 3), pair(1, 2), pair(0, 1), pair(1, 2)
    ceil, counts = (bool(flag) for flag in pair(0, 1))
    shape = (inputs, *pair(5, 6))
    layers: dict[str, nn.Module] = {
        "Conv": nn.Conv2d(inputs, outputs, size, stride, padding, dilation, groups),
        "Conv fused": nn.Sequential(
            nn.Conv2d(inputs, outputs, size, bias=False), nn.BatchNorm2d(outputs), nn.Hardswish()
        ),
        "Conv of computed weights": nn.utils.parametrizations.weight_norm(
            nn.Conv2d(inputs, 2 * outputs, size, stride, padding, dilation, groups)
        ),
        "MaxPool": nn.MaxPool2d(size, stride, padding, dilation, ceil_mode=ceil),
        "AveragePool": nn.AvgPool2d(size, stride, padding, ceil, counts),
    }
    for name, layer in layers.items():
        yield name, Case(shape, layer)
    extra = (stride[0] - 1, 0)
    spread = nn.ConvTranspose2d(
        inputs, outputs, size, stride, padding, extra, groups, dilation=dilation
    )
    yield "ConvTranspose", Case((inputs, 2, 3), spread)
    yield "Conv 1-D", Case(shape[:2], nn.Conv1d(inputs, outputs, size[0], stride[0], padding[0]))
    yield "DepthToSpace", Case((4, *pair(1, 2)), nn.PixelShuffle(2))
    encoder = nn.TransformerEncoderLayer(4, 2, 3, 0, "gelu", batch_first=True, norm_first=ceil)
    yield "attention", Case((size[0], 4), encoder)


def record(name: str, case: Case, opset: int) -> bytes:
    with torch.no_grad():
        for parameter in case.function.parameters() if isinstance(case.function, nn.Module) else []:
            parameter.copy_(draw(*parameter.shape) / 2)
    samples = draw(random.choice([2, 3, 5]), *case.offset.shape)
    exported = io.BytesIO()
    torch.onnx.export(
        case.eval(),
        (samples,),
        exported,
        dynamo=False,
        opset_version=opset,
        do_constant_folding=False,
        input_names=["x"],
        dynamic_axes={"x": {0: "batch"}} if random.random() < 0.5 else None,
    )
    exact = copy.deepcopy(case).double()
    output = exact(samples.double())
    truth = draw(*output.shape).round()
    functional.mse_loss(exact.train()(samples.double()), truth.double()).backward()
    torch.optim.SGD(exact.parameters(), lr=1).step()

    model = onnx.load_from_string(exported.getvalue())
    model.doc_string = f"{name}, opset {opset}"
    expected = {"samples": samples, "truth": truth, "output": output}
    for key, value in exact.state_dict().items():
        if value.is_floating_point():
            expected[f"after {key}"] = value
    for key, value in expected.items():
        array = value.detach().float().numpy()
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, key))
    data: bytes = model.SerializeToString()
    return struct.pack("<I", len(data)) + data


def main() -> None:
    torch.backends.mha.set_fastpath_enabled(False)
    records = []
    for seed, opset in enumerate([14, 17, 20]):
        random.seed(seed)
        torch.manual_seed(seed)
        shape = tuple(random.sample([2, 3, random.randint(2, 4)], 3))
        for name, case in (*pointwise(shape), *along_axes(shape), *windows()):
            records.append(record(name, case, opset))
    Path(__file__).with_name("gradients.gz").write_bytes(gzip.compress(b"".join(records), mtime=0))


if __name__ == "__main__":
    main()
